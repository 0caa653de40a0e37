"""Each kind of model with its training: perceptron, network, transformer, ensemble and stack."""
