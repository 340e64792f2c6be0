mode: ${oc.env:WANDB_MODE,offline} # offline, online or disabled
project: ${oc.env:WANDB_PROJECT,respell}
entity: null
group: null # in a sweep: the sweep folder's name
name: null # the run folder's name
tags: []
