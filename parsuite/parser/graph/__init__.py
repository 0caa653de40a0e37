"""Graph-based parsing: pruning the arcs, scoring the parts, and searching for the best tree."""
