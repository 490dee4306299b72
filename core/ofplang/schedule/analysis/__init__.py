"""What every backend wants, written once. Nothing here solves, and nothing imports a solver.

Facts about a Problem:
    crossings       the ways in which each move can be made, and the modes that leave a way open
    paths           how early and how late each event of a Network can be; `windows` says it of activities
    earliest        how early each event can be under downtime and hard maxima
    strands         the work as separate plates or jobs, and which of them are alike
    equivalence     which bays, devices and arms the work cannot tell apart
    pools           like resources counted as one, and their members handed out afterwards
    stocks          what the work draws, and the refills that it needs
    loads           the least that the work asks of each group of resources
    waves           how like plates follow each other through a part of the laboratory that has room for only some
    busy_times      how long the jobs must wait for all of the loads together
    bounds          a lower bound on each stage of the objective

Smaller things to solve:
    reduction       the Network that an exact planner is given
    neighbourhood   a stretch of a schedule as a Network
    spreads         a Problem whose spreads are plain limits
    horizons        how far ahead to look at downtime
    successions     which uses of a resource with setups may follow which, and how soon
    excerpts        part of a Problem as a Problem of its own

Proofs that there is no schedule:
    shortages       by counting stocks, places to rest, machines and time
    hours           by work that fits no working hours
    walk            by trying every order in an `untimed` laboratory
    blockages       what blocks what, for the user; `findings` has what such messages share

Working on a Schedule:
    objective       what it is worth
    stays           who holds each spot and machine, and when
    setups          its changeovers, empty travel and batches
    timeline        the bookings of each resource, for finding gaps
    instants        the order of Objects that cross one spot within one instant
    timing          the earliest times that keep its order
    shifting        the times that keep its order and miss soft limits by least
    slack           its earliest and latest times
    margins         later times that keep its order, and keep away from the edges of limits
    parking         the same schedule without the parkings that gain nothing
    settling        the last pass, after which nothing waits on an instrument needlessly
"""
