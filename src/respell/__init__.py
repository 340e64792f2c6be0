"""Spelling normalization and variant finding for historical and low-resource text."""
