"""A model as a spaCy pipeline. spaCy finds its tokeniser and its component through the entry points."""
