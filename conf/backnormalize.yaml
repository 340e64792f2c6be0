defaults:
  - job: default
  - data: files
  - model: reverse_tagger # the reverse model
  - backnormalize: sample
  - tokenizer: bpe
  - trainer: default
  - _self_

overwrite: false
