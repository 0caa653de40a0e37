"""A model for a language that has no treebank, from the treebanks of others."""
