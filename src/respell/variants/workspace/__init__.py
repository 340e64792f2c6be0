"""The run folder: its files, and its record of steps."""
