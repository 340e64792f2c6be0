"""Turn run folders into the paper's tables and plot, and a page to read. Nothing here imports torch."""
