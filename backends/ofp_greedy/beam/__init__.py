"""A beam search over the sequence of a Network's events, compiled with Numba."""
