# Fine-tune a Hugging Face seq2seq model. It needs the `transformers` extra, and at this size a GPU.
defaults: [base, _self_]

name: pretrained
network:
  checkpoint: google/byt5-small # a name on the hub, or a folder
  max_length: 100
  dropout: 0.1
  beam: 4
  beam_margin: 5.0 # drop hypotheses this far, in log-probability, behind the best
schedule:
  epochs: 20
  budget: 20000000
  patience: 5
  batch_characters: 1000 # counted in the network's tokens
  learning_rate: 5e-4
  betas: [0.9, 0.999]
  warmup_steps: 50
  identity: 0.05
