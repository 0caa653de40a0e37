"""The command line. Each command reads its arguments, calls the library and prints."""
