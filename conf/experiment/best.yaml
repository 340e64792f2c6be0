# @package _global_
# The whole pipeline: a reverse tagger, sampled back-normalization, and a reranked tagger.
defaults:
  - override /backnormalize: sample

model:
  network:
    members: 2
    dropout: 0.15
    max_length: 120
  schedule:
    batch_characters: 2400
    shortest_cut: 30
    upsample: 2
    closing_epochs: 4
