"""Finding likely annotation errors in a treebank, and the differences of convention between two."""
