"""Transition-based parsing with a beam."""
