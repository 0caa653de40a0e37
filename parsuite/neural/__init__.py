"""Neural networks. PyTorch is imported here alone, and only to train one or to run a transformer."""
