accelerator: auto # a CUDA GPU if there is one, else the CPU
devices: 1
num_nodes: 1
strategy: auto
precision: auto # bf16-mixed where the hardware has it, else 32-true
max_epochs: null # a cap on the model's own schedule
progress: true
