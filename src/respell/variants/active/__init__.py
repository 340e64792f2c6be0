"""Active learning: questions, rounds and simulated labellers."""
