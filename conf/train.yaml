defaults:
  - job: default
  - data: files
  - model: tagger
  - model@reverse: reverse_tagger # the model that back-normalizes
  - model@teacher: channel # the model that reads data.corpus for a network
  - backnormalize: none
  - tokenizer: bpe
  - trainer: default
  - optimizer: adamw
  - scheduler: warmup
  - callbacks: none
  - logger: wandb
  - _self_
  - experiment: null
  - hparams_search: null
  - debug: null

card: # for the model card; a named data set fills in what stays null
  license: null # as the Hugging Face Hub names it, such as cc-by-4.0
  language: null # an ISO 639 code
  period: null
  source: null # what the texts are, and whom to credit
init: null # a model folder, a ready model or hf:OWNER/NAME to fine-tune; it brings its own network
trust_code: false # import the module that `init` names, if that model is from outside the zoo
overwrite: false # replace the run in the same folder, once the new one is whole
show: 0 # print this many held-out lines before and after
objective: cer # the validation figure that sweepers get
reverse_seed: ${seed}
reverse_vocab_ratio: ${tokenizer.vocab_ratio}
