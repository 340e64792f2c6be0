# @package _global_
# The whole pipeline: a reverse tagger, sampled back-normalization, and a reranked tagger.
defaults:
  - override /backnormalize: sample

backnormalize:
  passes: 10
reverse:
  network:
    members: 1
  schedule:
    epochs: 25
    budget: 8000000
model:
  network:
    members: 1
    dropout: 0.15
    max_length: 120
  schedule:
    batch_characters: 2400
    shortest_cut: 30
    synthetic_epochs: 10
    upsample: 2
    closing_epochs: 4
