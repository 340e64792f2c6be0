# A transformer that learns in minutes on a laptop.
defaults: [transformer, _self_]

network:
  max_length: 64
  encoder_layers: 3
  decoder_layers: 2
  width: 128
  feed_forward: 512
  dropout: 0.15
  in_order: true
  copy_gate: true
schedule:
  epochs: 70
  budget: 30000000
  patience: 30
  batch_size: null
  batch_characters: 1000
  shortest_cut: 20
  learning_rate: 3e-3
  weight_decay: 0.1
  clip: 1.0
  warmup_steps: 300
  decay: linear
  identity: 0.05
