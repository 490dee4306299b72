"""The plan carries on what the next replan needs to know: the jobs, their promises and the document's terms."""

from __future__ import annotations

from collections.abc import Iterator

from ofp_verifier import holds
from ofp_verifier.case import Case
from ofp_verifier.jobs import Job, bindings, roster
from ofp_verifier.question import Data
from ofp_verifier.timetable import leads_nowhere, of_job
from ofp_verifier.violation import Violation, broken


def check_roster(case: Case) -> Iterator[Violation]:
    """The roster keeps the document's order, less those who leave and followed by those who arrive."""
    jobs = {job.id: job for job in case.jobs if job.id is not None}
    staying = [id for id in case.roster if id not in case.settings.withdraw]
    expected = list(dict.fromkeys([*staying, *jobs]))
    stated = roster(case.plan)
    if list(stated) != expected:
        yield broken("roster", f"the roster lists {list(stated)}, not {expected}")
    unfinished = _unfinished(case)
    for id, entry in stated.items():
        if job := jobs.get(id):
            yield from _check_entry(case, job, entry)
            yield from _check_promise(case, job, entry.get("bound"), id in unfinished)


def _check_entry(case: Case, job: Job, entry: Data) -> Iterator[Violation]:
    release = entry.get("release", 0)
    # With no roster to join, a job may equally be said to have arrived now.
    if release != job.release and (case.roster or release != case.now):
        yield broken("roster", f"the roster releases job {job.id} at {release}, not {job.release}")
    if "fingerprint" in entry and job.work.fingerprint not in (None, entry["fingerprint"]):
        message = f"the fingerprint of job {job.id} is {entry['fingerprint']}, but its workflow's is"
        yield broken("roster", f"{message} {job.work.fingerprint}")
    yield from _check_terms(job, entry)
    for key, default in (("x-priority", 0), ("x-due", None)) if not case.is_plain else ():
        if entry.get(key, default) != job.terms.get(key, default):
            yield broken("echo", f"the {key} of job {job.id} is not the document's")


def _check_promise(case: Case, job: Job, stated: int | None, is_unfinished: bool) -> Iterator[Violation]:
    """A promise that is kept is echoed. Any other is made anew, as this plan's completion."""
    promised, completion = job.terms.get("bound"), case.completions.get(job.id)
    if job.stopped:
        due, reason = None, "it has stopped"
    elif is_unfinished:
        due, reason = None, "some of its work has failed, is overdue or is cancelled"
    elif completion is None:
        due, reason = (None if stated is None else promised or 0), "it has nothing to do"
    elif promised is not None and completion <= promised:
        due, reason = promised, "that promise is kept"
    else:
        due, reason = completion, "that is when it completes"
    if stated != due:
        message = f"job {job.id} has {_bound_text(stated)}, but must have {_bound_text(due)}: {reason}"
        yield broken("promise", message, time=completion)


def _bound_text(bound: int | None) -> str:
    return "no bound" if bound is None else f"the bound {bound}"


def _check_terms(job: Job, stated: Data) -> Iterator[Violation]:
    if (bindings(stated, "inputs"), bindings(stated, "outputs")) != (job.inputs, job.outputs):
        yield broken("echo", f"the interface{of_job(job.id)} is not the document's")
    if _expansion(stated) not in (_expansion(job.terms), _decided(job)):
        fault = (
            "is neither the document's nor what its values decide" if job.work.expansion else "is not the document's"
        )
        yield broken("echo", f"the expansion{of_job(job.id)} {fault}")


def _expansion(terms: Data) -> set[tuple[object, ...]]:
    lengths, arms, loops = (terms.get("expansion", {}).get(key, ()) for key in ("lengths", "arms", "loops"))
    return {
        *((tuple(one["node"]), one["port"], tuple(one.get("index", ())), one["length"]) for one in lengths),
        *((tuple(one["node"]), one["arm"]) for one in arms),
        *((tuple(one["node"]), one["count"], one["ended"]) for one in loops),
    }


def _decided(job: Job) -> set[tuple[object, ...]] | None:
    if job.work.expansion is None:
        return None
    lengths, arms, loops, _ = job.work.expansion
    return {tuple(one[:size]) for size, stated in ((4, lengths), (2, arms), (3, loops)) for one in stated}


def check_late(case: Case) -> Iterator[Violation]:
    """`meta.late` lists the jobs that complete after their `x-due`. One with work left out need not be there."""
    listed = case.meta_entries("late")
    if case.is_plain and not listed:
        return
    stated = {str(entry.get("job")): [entry.get(key) for key in ("due", "end", "by")] for entry in listed}
    unfinished = _unfinished(case)
    for job in case.jobs:
        said, end = stated.pop(str(job.id), None), case.completions.get(job.id)
        due = None if job.id is None else job.terms.get("x-due")
        true = [due, end, end - due] if due is not None and end is not None and end > due else None
        if said != true and job.id not in unfinished:
            verdict = f"is due at {due} and ends at {end}" if true else "is not late"
            yield broken("late", f"the work{of_job(job.id)} {verdict}, which is not what meta.late says", time=end)
    for id in stated:
        yield broken("late", f"meta.late lists {id}, which is no job")


def _unfinished(case: Case) -> set[str | None]:
    return {work.job for work in case.planned.of_jobs if leads_nowhere(work)} if case.keep_going else set()


def check_echoes(case: Case) -> Iterator[Violation]:
    """The plan repeats the document's `now`, time unit, interface and expansion."""
    plan = case.plan
    if plan.get("now", 0) != case.now:
        yield broken("echo", f"the plan gives now as {plan.get('now', 0)}, but it is {case.now}")
    if "time" in plan and plan["time"]["unit"] != case.lab.unit:
        yield broken("echo", f"the plan counts in {plan['time']['unit']}, but the environment in {case.lab.unit}")
    for job in case.jobs:
        if job.id is None:
            yield from _check_terms(job, plan)


def check_occupied(case: Case) -> Iterator[Violation]:
    """`occupied` is the document's, and what withdrawn jobs leave behind that no remaining history tells of."""
    given = {entry["spot"]: entry["since"] for entry in case.document.get("occupied", ())}
    stated = {entry["spot"]: entry["since"] for entry in case.plan.get("occupied", ())}
    for spot, since in given.items():
        if stated.get(spot) != since:
            yield broken("occupied", f"the plan does not say that {spot} is occupied since {since}", resource=spot)
    withdrawn = case.settings.withdraw
    stopped = [job.id for job in case.jobs if job.stopped and withdrawn]
    derived = holds.in_force(case, holds.claims(case, stopped), forgetting=withdrawn)
    left = holds.in_force(case, [claim for claim in holds.claims(case, withdrawn) if claim.spot not in derived])
    for spot, claim in left.items():
        if spot not in given and (spot not in stated or stated[spot] > max(case.now, claim.since)):
            message = f"job {claim.job} leaves something on {spot}, which must be occupied since {claim.since}"
            yield broken("occupied", message, resource=spot, time=claim.since)
    for spot in stated:
        if spot not in given and spot not in left:
            why = f"job {derived[spot].job}'s history already tells of" if spot in derived else "nothing accounts for"
            yield broken("occupied", f"the plan says that {spot} is occupied, which {why}", resource=spot)
