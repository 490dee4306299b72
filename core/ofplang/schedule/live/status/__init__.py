"""How a run stands, for people: what has changed, what is late, and what they must do."""
