defaults:
  - job: default
  - data: files
  - model: tagger
  - model@reverse: tagger # the model that back-normalizes
  - backnormalize: none
  - tokenizer: bpe
  - trainer: default
  - _self_
  - experiment: null

init: null # a model folder to fine-tune; it brings its own network
overwrite: false # replace a finished run in the same folder
objective: cer # the validation figure that sweepers get
reverse_seed: ${seed}
