"""Turn run folders into tables, plots, a paired test and a page to read. Nothing here imports torch."""
