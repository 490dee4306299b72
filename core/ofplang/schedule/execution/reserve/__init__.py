"""The reserve of a plan: the further waits that keep its limits while work overruns.

`temporal` is a temporal network with uncertain durations, in which `pieces`, `calendars` and `limits` state a plan.
`demands` finds what one limit needs its first piece of work to wait for, beyond its `leads`, and `controllability` meets
the demands of all. `finding` does that for a plan. `padding` is for planners, which must choose an order with room.
"""
