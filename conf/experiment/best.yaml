# @package _global_
# The whole pipeline: a reverse tagger, sampled back-normalization, and a reranked tagger.
defaults:
  - override /backnormalize: sample

data:
  mono: null
model:
  network:
    members: 1
  schedule:
    upsample: 2
