"""Treebanks in the CoNLL formats: reading, checking and writing them."""
