# The model of Lusito, Ferrante and Maillard 2023.
defaults: [base, _self_]

name: transformer
network:
  max_length: 100
  encoder_layers: 4
  decoder_layers: 4
  heads: 4
  width: 256
  feed_forward: 1024
  label_smoothing: 0.1
  in_order: false # attention that prefers nearby positions
  copy_gate: false
  beam: 5
  beam_margin: 5.0 # drop hypotheses this far, in log-probability, behind the best
schedule:
  epochs: 100
  batch_size: 20
  shortest_cut: 100
  clip: 0.1
  warmup_steps: 4000
  decay: inverse_sqrt
