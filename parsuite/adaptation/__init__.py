"""Adapting to a target domain."""
