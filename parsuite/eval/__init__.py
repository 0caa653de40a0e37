"""Scoring an output against gold, and measuring the shift between two corpora."""
