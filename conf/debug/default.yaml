# @package _global_
# One epoch that stops at the first NaN.
defaults:
  - override /logger: none

trainer:
  max_epochs: 1
  detect_anomaly: true
