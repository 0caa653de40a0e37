"""Where sentences end: in punctuated text, in text without punctuation, and by a student's network."""
