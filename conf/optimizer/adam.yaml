defaults: [adamw, _self_]

_target_: torch.optim.Adam
weight_decay: 0.0 # the models' own values are meant for AdamW
