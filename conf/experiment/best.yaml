# @package _global_
# The whole pipeline: a reverse tagger, sampled back-normalization, and a reranked tagger.
defaults:
  - override /backnormalize: sample

model:
  network:
    members: 2
    width: 192
    # With this much text, the network needs less holding back.
    dropout: 0.15
    character_dropout: 0.02
    max_length: 120
  schedule:
    budget: 30000000
    batch_characters: 2400
    most_batches: null
    shortest_cut: 30
    weight_decay: 0.05
    upsample: 2
    closing_epochs: 4
