"""Tokens, sentences and multiword tokens, learnt from a treebank."""
