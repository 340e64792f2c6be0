_target_: torch.optim.AdamW
# Null: from model.schedule.
lr: null
betas: null
weight_decay: null
