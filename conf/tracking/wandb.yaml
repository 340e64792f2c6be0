mode: ${oc.env:WANDB_MODE,offline} # offline, online or disabled
project: ${oc.env:WANDB_PROJECT,respell}
entity: null
group: ${oc.env:WANDB_RUN_GROUP,null} # null: the experiment's name, or else the sweep folder's
name: ${oc.env:WANDB_NAME,null} # null: the run folder's name
tags: [] # beside WANDB_TAGS and the chosen experiment, model and data
