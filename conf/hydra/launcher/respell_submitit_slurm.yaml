# hydra/launcher=submitit_slurm: one Slurm array. `out` must be on a disk that the nodes share.
defaults: [submitit_slurm, _self_]

partition: null
cpus_per_task: 4
gpus_per_node: null
mem_gb: 8
timeout_min: 240
max_num_timeout: 10 # a job that runs out of time is queued again, and resumes
array_parallelism: 64
