"""Formats, segmenting, alignment and error counts. Nothing here imports torch."""
