# hydra/launcher=submitit_local: try a Slurm sweep on this machine, as many jobs at once as its cores hold.
defaults: [submitit_local, _self_]

cpus_per_task: 1
timeout_min: 10080
