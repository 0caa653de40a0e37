"""What every other package needs: arrays, checks, messages, seeds, files, options and printable results."""
