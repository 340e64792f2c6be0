"""Active learning: questions, rounds and a simulated labeller."""
