# @package _global_
# What every Hydra command shares.
defaults:
  - /tracking: wandb
  - _self_

out: ${hydra:runtime.output_dir} # the run folder; with -m, out=DIR names the sweep's folder
seed: 0

hydra:
  # Hydra writes before a job can refuse to overwrite a finished run, so jobs save their own config.
  output_subdir: null
  sweep:
    subdir: ${job_name:} # the settings that vary, such as seed=0,vocab_ratio=1.5
  callbacks:
    checks:
      _target_: respell.commands.hydra_support.checks.Checks
      command: ${command:}
    sweep:
      _target_: respell.commands.hydra_support.sweeps.Sweep
  job:
    chdir: false
  job_logging:
    root:
      handlers: [console]
      level: WARNING
    handlers:
      console:
        stream: ext://sys.stderr
      file:
        delay: true
    formatters:
      simple:
        format: "%(message)s"
    loggers:
      respell:
        level: INFO
