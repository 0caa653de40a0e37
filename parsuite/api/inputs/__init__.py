"""Reading and checking what the library's functions are given."""
