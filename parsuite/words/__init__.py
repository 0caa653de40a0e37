"""What can be known of words without annotation: spelling, n-gram models, vectors and clusters."""
