model_checkpoint:
  _target_: pytorch_lightning.callbacks.ModelCheckpoint
  dirpath: null # null: checkpoints/ in the run folder
  filename: "epoch-{epoch}-step-{step}"
  auto_insert_metric_name: false
  monitor: valid/cer
  mode: min
  save_top_k: 1
  save_last: false
