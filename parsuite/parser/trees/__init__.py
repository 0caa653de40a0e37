"""Making valid trees for any kind of model: decoders, votes, and repairs by UD's rules."""
