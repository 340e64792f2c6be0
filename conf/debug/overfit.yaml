# @package _global_
# The same three batches in every epoch: the loss should fall.
defaults:
  - override /logger: none

trainer:
  overfit_batches: 3
