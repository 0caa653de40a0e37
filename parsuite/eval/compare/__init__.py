"""Comparing systems within and across domains, with a verdict and a table for a paper."""
