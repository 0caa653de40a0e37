"""Self-training, co-training, tri-training and stacking."""
