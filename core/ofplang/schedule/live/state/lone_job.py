"""A workflow that came without a job's name. Other jobs may join it, so the run names it, and exports it unnamed."""

from __future__ import annotations

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.extensions import JOB_SECTIONS, SECTIONS, ByJob
from ofplang.schedule.documents.names import LONE_JOB
from ofplang.schedule.live.state.plan import META_BY_JOB
from ofplang.schedule.live.state.run import State


def with_job_name(plan: Data) -> Data:
    """A lone workflow's first plan, as that of one job called `LONE_JOB`."""
    name = {"job": LONE_JOB}
    job = {key: plan[key] for key in JOB_SECTIONS if key in plan}
    named = {key: value for key, value in plan.items() if key not in JOB_SECTIONS}
    named["jobs"] = [job | {"id": LONE_JOB, "release": 0}]
    named["activities"] = [entry if entry["kind"] == "replenishment" else entry | name for entry in plan["activities"]]
    for section in SECTIONS:
        if section.by_job is ByJob.EVERY_ITEM and section.key in plan:
            named[section.key] = [item | name for item in plan[section.key]]
    named["meta"] = {
        key: [item | name for item in value] if key in META_BY_JOB else value for key, value in plan["meta"].items()
    }
    return named


def without_job_name(document: Data, state: State) -> Data:
    """The document in the form that the run was given, as long as no other job has joined the lone one."""
    if [job["id"] for job in document["jobs"]] != [state.lone_job] or "x-past-jobs" in document:
        return document
    lone = {key: value for key, value in document["jobs"][0].items() if key in JOB_SECTIONS}
    lone |= {key: value for key, value in document.items() if key != "jobs"}
    lone["activities"] = _unnamed(lone["activities"])
    for section in SECTIONS:
        if section.is_list_by_job and section.key in lone:
            lone[section.key] = _unnamed(lone[section.key])
        elif section.by_job is ByJob.KEYS and isinstance(lone.get(section.key), dict):
            lone[section.key] = lone[section.key][state.lone_job]
    if "meta" in lone:
        lone["meta"] = {key: _unnamed(value) if key in META_BY_JOB else value for key, value in lone["meta"].items()}
    return lone


def _unnamed(items: list[Data]) -> list[Data]:
    return [{key: value for key, value in item.items() if key != "job"} for item in items]
