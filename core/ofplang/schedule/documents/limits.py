"""How much input is read. docs/formats.md states the same figures."""

MAX_FILE_BYTES = 100_000_000
MAX_DEPTH = 100
MAX_VALUES = 10_000_000
MAX_REPEATED_VALUES = 1_000_000
"""What aliases and merge keys may add."""
MAX_DIGITS = 100
MAX_TIME = 10**12
"""A million such times still add up within 64 bits."""
MAX_AMOUNT = 10**12
MAX_PLANNED_TIME = 10**18
"""A plan adds times up, and must still be read back."""
MAX_ROUTES = 500_000
"""How many `x-routes` and `x-rail` may stand for. Empty travel may join as many pairs of devices."""
MAX_SPOTS = 200_000
"""How many the ranges and `x-bays` of one file may stand for."""
MAX_MODE_TEXT = 20_000_000
"""The characters of the modes that `device.*` may stand for."""
MAX_BARCODE_LENGTH = 200
MAX_READINGS_BYTES = 100_000
"""Of one step, as JSON. A run holds those of its open jobs in memory."""
MAX_READINGS_DEPTH = 50
"""So that they stay within `MAX_DEPTH` wherever a document has them."""
MAX_RETRIES = 100
MAX_OVERRUN_PERCENT = 1000
MAX_FAULTS = 1_000
"""How many diagnostics of one file are spelt out."""
