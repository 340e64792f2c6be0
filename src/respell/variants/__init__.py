"""Find the spelling variants of a corpus. `project.Project` opens a run folder without loading torch."""
