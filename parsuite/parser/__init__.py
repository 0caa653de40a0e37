"""The perceptron's dependency parser: what its kinds share, its features, its labeller and its training."""
