"""Matrix products in 8 bits, on which both neural kinds parse."""
