defaults:
  - job: default
  - data: files
  - _self_

checkpoint: null # a model folder, a run folder, a ready model or hf:OWNER/NAME
trust_code: false # import the module that a model from outside the zoo names
device: auto
predictions: null # or a file with one prediction a line
references: null # its references, as lines or as pairs; without it, the data's test part
sources: null # the originals, for the Copy baseline, if the references are lines
overwrite: false
