"""The run service, which carries a plan out and keeps it up to date. Each folder uses only those after it.

serving.py    puts the parts together
simulation/   plays a run many times on a virtual clock, with no service
api/          HTTP: queries, commands and job messages, their tokens, and a client
dashboard/    the page that the API serves
service/      the one loop that writes, and what it sets going
hooks/        webhooks, e-mail and commands, on chosen events
executors/    what does the work: a pluggy hook, and the three that are built in
replanning/   plans, made in a worker process
results/      the readings, and each plate's history, from the log
dispatch/     who waits for what, and when work may be released
store/        the run's folder and its log
state/        plain data, and the pure function that applies an event to it
"""
