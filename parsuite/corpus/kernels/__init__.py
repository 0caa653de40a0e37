"""The loops over raw text. They are imported on first use, so that work on treebanks never waits for Numba."""
