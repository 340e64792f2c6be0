_target_: torch.optim.lr_scheduler.CosineAnnealingLR
interval: epoch
T_max: null # null: the number of epochs, or of steps
eta_min: 0.0
