"""Training, on Lightning. Inference imports nothing from here."""
