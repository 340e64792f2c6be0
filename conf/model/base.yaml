# The settings that every model has.
name: ??? # a module in respell/normalization/models
# true: use a language model, a lexicon and seen words; null: do so when there is monolingual text;
# language: use only the word frequencies of data.language, which are not stored in the model
rerank: null
network:
  max_length: 200 # characters in a segment
  dropout: 0.3
schedule:
  epochs: 60
  budget: null # fewer epochs for large data: about this many characters in all
  patience: 20 # stop after this many epochs without a better validation CER
  batch_size: null # lines in a batch, or else:
  batch_characters: 2000 # padding included; less for small data
  most_batches: null # batches grow, up to twofold, where the real pairs would fill more than this many
  shortest_cut: 40 # each epoch cuts lines anew, to between this and network.max_length characters
  learning_rate: 1e-3
  betas: [0.9, 0.98]
  weight_decay: 0.0
  clip: 1.0
  warmup_steps: 100
  decay: linear # to zero, or inverse_sqrt
  identity: 0.0 # extra examples whose source is already normalized, as a share
  # With synthetic pairs:
  synthetic_epochs: 10 # in place of `epochs`
  upsample: null # copies of the real pairs in an epoch; null: floor(synthetic tokens / real tokens)
  closing_epochs: 0 # on real pairs alone, at the end
