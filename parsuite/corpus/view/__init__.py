"""The text that a reader sees, without markup and debris, and the way back to the characters that the user gave."""
