# @package _global_
# The ready model `french`.
defaults:
  - ready
  - override /data: freemnorm

data:
  language: fr
backnormalize:
  characters: 400000
  with_targets: false
reverse:
  schedule:
    epochs: 3
card:
  license: cc-by-4.0
