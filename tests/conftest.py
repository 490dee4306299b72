import gc
import signal

import pytest

from ofp_greedy.beam.compiling import compile_kernels
from tests.profiles import load_profile

load_profile()


def pytest_collection_finish():
    compile_kernels()  # or the first tests that search would do so without the beam
    # The collector would otherwise walk all the tests and their libraries, over and over.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture
def ctrl_c():
    """A background job starts with it ignored."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)
