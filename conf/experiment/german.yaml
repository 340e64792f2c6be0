# @package _global_
# The ready model `german`.
defaults:
  - ready
  - override /data: ridges

data:
  as_printed: true
  language: de
backnormalize:
  characters: 500000
model:
  schedule:
    budget: 22000000
    upsample: 2
    closing_epochs: 2
card:
  license: cc-by-3.0
