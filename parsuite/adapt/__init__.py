"""Adapting to a target domain: the recipe of `adapt`, and the methods in the folders below."""
