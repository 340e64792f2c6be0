"""What the Hydra commands share: launching, overrides, job names and sweeps."""
