"""How long a run's work really took, and an environment that says so."""
