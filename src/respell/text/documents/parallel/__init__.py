"""`--jobs`: normalize files in several processes, and go on after a kill."""

PROGRESS = ".respell-progress"
"""The name of the folder where results wait."""
