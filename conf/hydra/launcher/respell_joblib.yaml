# hydra/launcher=joblib: several jobs at once on this machine. joblib divides the cores among them.
defaults: [joblib, _self_]

n_jobs: -1 # jobs at once; -1 is one per core
batch_size: 1 # or a run of skipped jobs makes joblib queue long ones behind each other
