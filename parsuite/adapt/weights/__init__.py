"""Instance weights: how much each training sentence resembles the target."""
