accelerator: auto # a CUDA GPU if there is one, else the CPU
devices: 1
num_nodes: 1
strategy: auto
precision: auto # bf16-mixed where the hardware has it, else 32-true
max_epochs: null # a cap on the model's own schedule
progress: true
# The rest goes to Lightning's Trainer, as does any other of its arguments with a `+`. Null: the usual behaviour.
fast_dev_run: false
accumulate_grad_batches: 1
gradient_clip_val: null # null: model.schedule.clip
gradient_clip_algorithm: null
limit_train_batches: null
limit_val_batches: null
limit_test_batches: null # of 32 lines, for the final scores
overfit_batches: null
val_check_interval: null
check_val_every_n_epoch: null
num_sanity_val_steps: null # fine-tuning always checks all, for the score to beat
min_epochs: null
min_steps: null
max_steps: null
max_time: null # such as 00:01:30:00, for an hour and a half
log_every_n_steps: 10
profiler: null # simple, advanced or pytorch
deterministic: null # null: warn, on a GPU
detect_anomaly: null
enable_progress_bar: null # true: Lightning's bar in place of ours
enable_model_summary: null
