_target_: torch.optim.SGD
lr: null # null: model.schedule.learning_rate
momentum: 0.9
weight_decay: 0.0 # the models' own values are meant for AdamW
