"""What can be varied, and how each change is made to the plain environment and document."""
