"""Playing a run many times on a virtual clock, with lateness and failures, and summing up how it went."""
