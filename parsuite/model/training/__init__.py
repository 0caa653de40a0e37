"""Training a model of any kind: its data, its checks, its checkpoints and its cost."""
