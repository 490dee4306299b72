"""Making sure that there will still be a plan, whichever way the open decisions go."""
