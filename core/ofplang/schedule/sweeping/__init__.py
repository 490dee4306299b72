"""Planning the same work in variants of a laboratory, and comparing them."""
