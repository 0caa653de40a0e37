"""Word clusters, classes and vectors from raw text."""
