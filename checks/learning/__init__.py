"""Claims about learning rules. Each test imports the trainer itself, since that loads Numba."""
