# @package _global_
# Where one epoch's time goes.
defaults:
  - override /logger: none

trainer:
  max_epochs: 1
  profiler: simple
