# The default reverse model. Its output is sampled, so an ensemble would add time and little else.
defaults: [tagger, _self_]

network:
  members: 1
schedule:
  epochs: 25
  budget: 8000000
