# @package _global_
# Search with Optuna for the lowest validation `objective`. Any model has these settings.
defaults:
  - override /hydra/sweeper: optuna

hydra:
  mode: MULTIRUN
  sweeper:
    direction: minimize
    n_trials: 20
    n_jobs: 1 # trials that the launcher gets at once
    max_failure_rate: 1.0
    sampler:
      seed: 0 # a search that is run again proposes the same trials, and so skips the finished ones
      n_startup_trials: 6
    params:
      model.schedule.learning_rate: tag(log, interval(3e-4, 1e-2))
      model.schedule.weight_decay: interval(0.0, 0.2)
      model.network.dropout: range(0.0, 0.5, 0.125)
