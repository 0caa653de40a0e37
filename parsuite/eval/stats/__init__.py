"""Tests of significance, resampling, effect sizes and meta-analysis."""
