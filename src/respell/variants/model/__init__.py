"""The encoders and the pair classifier."""
