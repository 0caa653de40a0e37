"""The small network: trained with PyTorch, stored in 8 bits, and run by Numba."""
