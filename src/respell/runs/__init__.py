"""Run folders, tracking and reports."""
