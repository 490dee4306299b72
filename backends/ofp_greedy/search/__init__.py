"""Placing a block of work among what is booked, by a search over its options and the order of its own claims."""
