"""Studies: a grid of sources, targets, methods and seeds, run as jobs that are kept."""
