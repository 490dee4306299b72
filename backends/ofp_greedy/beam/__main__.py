"""`python -m ofp_greedy.beam` compiles the search now, as when building an image."""

from ofp_greedy.beam.compiling import compile_kernels

compile_kernels()
