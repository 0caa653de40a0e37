"""What can be known of words without annotation: spelling and n-gram models."""
