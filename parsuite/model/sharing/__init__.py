"""Handing a model on: who made it and on what terms, its card, and fetching it by an address."""
