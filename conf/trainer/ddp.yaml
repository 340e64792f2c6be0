# One model on several GPUs, or on several CPU processes. Each process takes its own batches.
defaults: [default, _self_]

devices: 2 # on each machine
strategy: ddp
