# @package _global_
# The ready model `slovene`.
defaults:
  - ready
  - override /data: bohoric

data:
  as_printed: true
  language: sl
backnormalize:
  characters: 500000
model:
  schedule:
    budget: 22000000
    upsample: 2
    closing_epochs: 2
card:
  license: cc-by-sa-4.0
