"""The reserve of a plan: the further waits that keep its limits while work overruns.

padding.py           a Problem with longer durations, from which a planner chooses an order that leaves room
finding.py           the reserve of one plan, by way of the modules below
pieces.py            its work, with its `calendars.py`, and its `limits.py`, as parts of a temporal network
controllability.py   meets the demands of all the limits, and settles their conflicts
demands.py           what one limit needs its first piece of work to wait for, beyond its `leads.py`
temporal.py          a temporal network with uncertain durations
"""
