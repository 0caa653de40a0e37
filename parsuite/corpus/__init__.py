"""Corpora as columns: reading, writing, checking, splitting and downloading them."""
