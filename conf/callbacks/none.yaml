# Only respell's own, which keep the best weights, show progress and save resume.ckpt.
