"""Corpora that have names, such as `ewt:train`: where they are kept, and fetching them."""
