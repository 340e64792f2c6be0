defaults: [base, _self_]

name: tagger
rerank: true
network:
  embedding: 96
  width: 0 # in each direction; 0: 128, or 192 for over 300,000 characters
  layers: 2
  members: 0 # networks in the ensemble; 0: 4 for up to 25,000 characters, else 1
  character_dropout: 0.06
schedule:
  epochs: 30
  budget: 22000000
  patience: 30
  batch_characters: 1400
  most_batches: 400
  learning_rate: 4e-3
  weight_decay: 0.3
  identity: 0.1
