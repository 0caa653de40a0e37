"""The trained pipeline, its settings and its file."""
