# The default reverse model. Its output is sampled, so an ensemble would add time and little else.
defaults: [tagger, _self_]

network:
  members: 1
  width: 192
  character_dropout: 0.02
schedule:
  epochs: 25
  weight_decay: 0.05
  budget: 8000000
  most_batches: null
