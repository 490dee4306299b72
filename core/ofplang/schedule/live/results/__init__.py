"""What a run has measured, and where each plate has been. Both are read from the log, so no job is left out."""
