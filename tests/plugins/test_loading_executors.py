"""A broken executor plugin is reported as a broken planner plugin is, and the others go on working."""

import pytest

from ofplang.schedule import UsageError
from ofplang.schedule.live.executors.contract import ENTRY_POINT_GROUP
from ofplang.schedule.live.executors.registry import find_executor


def announcing(*names):
    return f"""
from ofplang.schedule.live.executors import ExecutorType, hookimpl

@hookimpl
def ofp_schedule_executors():
    return [ExecutorType(name=name, summary="", make=None) for name in {names!r}]
"""


def refusal(name):
    with pytest.raises(UsageError) as raised:
        find_executor(name)
    return str(raised.value)


def test_an_unknown_name_gets_the_known_ones(install):
    install(announcing("acme"), ENTRY_POINT_GROUP)
    assert refusal("robot") == "unknown executor 'robot'; the executors are acme, command, http, simulate"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import no_such_driver", "No module named 'no_such_driver'"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit('no licence')", "no licence"),
        ("def ofp_schedule_executors(): ...", "announces no executor"),
        (announcing("acme").replace("executors()", "executor()"), "unknown hook"),
        (announcing().partition("return")[0] + "yield 'acme'", "is not an ExecutorType"),
    ],
    ids=["import", "syntax", "exit", "unmarked", "misspelt", "no executor"],
)
def test_the_failure_is_given_with_its_reason(install, source, reason):
    install(source, ENTRY_POINT_GROUP)
    message = refusal("acme")
    assert "acme failed to load" in message and reason in message
    assert find_executor("simulate").simulated


def test_a_name_that_two_packages_announce_is_the_only_one_lost(install):
    install(announcing("http", "acme"), ENTRY_POINT_GROUP)
    message = refusal("http")
    assert all(words in message for words in ("two executors are named 'http'", "acme-plugin", "ofplang-schedule"))
    assert [find_executor(name).name for name in ("acme", "command")] == ["acme", "command"]


def test_a_clash_within_one_package_does_not_lose_its_other_names(install):
    install(announcing("twin", "twin", "acme"), ENTRY_POINT_GROUP)
    assert "two executors are named 'twin'" in refusal("twin")
    assert find_executor("acme").name == "acme"
