"""Raw text: cutting it into tokens and sentences by rules, and each word's place in it."""
