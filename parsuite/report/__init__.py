"""Results as plots, and as one HTML page."""
