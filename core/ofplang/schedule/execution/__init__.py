"""What a plan asks of whoever carries it out. It reads the plan document, and knows of no run.

`work` names the pieces of work. `graph` says what each `waits` for, by the plan's order and its `setups` and `gaps`,
and `watches` are the limits between them. `reserve` adds the waits that keep those limits while work takes its
`overruns`.
"""
