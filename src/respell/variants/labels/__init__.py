"""Labels: their store, the constraints that follow, and sheets."""
