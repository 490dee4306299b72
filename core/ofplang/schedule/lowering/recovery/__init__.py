"""`x-keep-going`: which work is left out of a plan, so that all the rest can go on."""
