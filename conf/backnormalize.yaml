defaults:
  - job: default
  - data: files
  - model: reverse_tagger # the reverse model
  - backnormalize: sample
  - tokenizer: bpe
  - trainer: default
  - optimizer: adamw
  - scheduler: warmup
  - _self_

overwrite: false
