# @package _global_
# What figure2, table1 and table2 share. Give them one out=DIR: later ones take up the earlier ones' work.
defaults:
  - override /data: ligurian

ratios: null # a folder of figure2 runs to take the vocabulary ratio from; null: this model's, in `out`
objective: cer_bytes # the paper counts bytes
model:
  rerank: false # the paper has no language model
tokenizer:
  vocab_ratio: ${best_ratio:${data.source},${ratios},${hydra:sweep.dir}/${hydra:runtime.choices.model}}

hydra:
  mode: MULTIRUN
  sweep:
    subdir: ${hydra:runtime.choices.model}/${job_name:data.source,tokenizer.vocab_ratio,seed}
  sweeper:
    params:
      seed: 0,1,2
      data.source: joint,piaggio,balilla,casaccia,comedia
