# Beside model.schedule.patience, which watches valid/cer.
early_stopping:
  _target_: pytorch_lightning.callbacks.EarlyStopping
  monitor: valid/loss
  mode: min
  patience: 3
  min_delta: 0.0
