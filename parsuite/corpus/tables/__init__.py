"""Tables of every format as rows, and what is read from or written as those: texts, numbers and words."""
