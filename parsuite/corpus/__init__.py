"""The columnar corpus, and the way to it from whatever names one: files, folders and Python objects."""
