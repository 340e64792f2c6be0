# hydra/launcher=ray: a private Ray instance on loopback, without dashboard, usage statistics or cloud detection.
# For a cluster that is running: hydra.launcher.ray.init.address=auto, and `out` on a disk that the nodes share.
defaults: [ray, _self_]

ray:
  init:
    address: local
    include_dashboard: false
    num_cpus: null # all of this machine's
  remote:
    num_cpus: 1 # for each job; also its number of threads
    num_gpus: 0 # for each job; 0.25 puts four on a card
