# Follows model.schedule.warmup_steps and model.schedule.decay.
_target_: respell.normalization.training.parts.warmup_decay
interval: step
