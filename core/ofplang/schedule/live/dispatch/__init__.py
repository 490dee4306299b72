"""When work may be released.

A plan gives an order on every machine and spot (`order`). Work waits until all before it in those orders has really
completed (`ready_queue`), so the laboratory passes only through states that the plan has too, however late it runs.
`gates` then holds each release to the facts, whatever the plan says. `overtaking` decides whether a new plan may take
over. `expiries` and `spreads` time the limits, and `alarms` the rests and the reports.
"""
