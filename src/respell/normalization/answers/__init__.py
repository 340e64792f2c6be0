"""What a person has answered about a channel model's words. A model gives it at once, before it has learned from it."""
