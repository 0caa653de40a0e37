"""Dependency parsing: decoders, the pruner, the graph-based parsers and the labeller."""
