"""Predicting a model's scores without annotation, and choosing the sentences most worth annotating."""
