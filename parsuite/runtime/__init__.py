"""How work is run: compiled kernels, the processor, threads, processes, clusters and progress bars."""
