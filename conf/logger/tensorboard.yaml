# Needs the extra `tensorboard`.
tensorboard:
  _target_: pytorch_lightning.loggers.TensorBoardLogger
  save_dir: null # null: the run folder
  name: tensorboard
  default_hp_metric: false
