# @package _global_
# One batch of training and one of validation.
defaults:
  - override /logger: none

trainer:
  fast_dev_run: true
