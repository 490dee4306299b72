from ofp_greedy.beam.compiling import compile_kernels
from tests.profiles import load_profile

load_profile()
compile_kernels()  # or the first tests that search would do so without the beam
