# The run's mode, project, name and tags are in `tracking`.
wandb:
  _target_: pytorch_lightning.loggers.WandbLogger
  log_model: false # log the model folder as an artifact, and the files of any ModelCheckpoint
