import pytest

from ofplang.schedule.model import UNKNOWN_STATE
from tests.lowering.building import Case, at, lab, legs, one_plate, refusal, step, timetable, two_jobs

ROWS = [
    {"duration": 3},
    {"from": "cold", "duration": 4},
    {"to": "hot", "duration": 5},
    {"from": "warm", "to": "hot", "duration": 1},
]


def heated(rows=ROWS):
    """The dryer's quick mode is hot, and its slow mode cold."""
    environment = lab()
    environment["devices"][2]["x-changeovers"] = rows
    for mode, state in zip(environment["processes"]["dry"]["modes"], ("hot", "cold"), strict=True):
        mode["x-state"] = state
    return environment


def travelling():
    environment = lab()
    pairs = [("washer", "hotel", 3), ("hotel", "dryer", 4), ("dryer", "hotel", 4), ("hotel", "washer", 3)]
    rows = [{"from": origin, "to": destination, "duration": time} for origin, destination, time in pairs]
    environment["transporters"][0]["x-travel"] = rows
    return environment


def setups_of(case, machine):
    return next(one.setups for one in case.problem.machines if one.name == machine)


def state_of(case, machine):
    setups = setups_of(case, machine)
    if setups.state == UNKNOWN_STATE:
        return None
    return case.problem.machines[setups.state].name if setups.is_attached else case.problem.states[setups.state]


def planned(document, environment):
    case = Case(document, environment)
    return case.plan(case.serial(apart=5))


def test_the_row_that_names_the_most_wins_and_then_the_longer():
    case = Case(one_plate() | {"x-states": {"dryer": "warm"}}, heated())
    assert case.problem.states == ("hot", "cold", "warm")
    assert setups_of(case, "dryer").times == ((0, 3, 3), (5, 0, 4), (1, 3, 0), (5, 3, 3))
    assert state_of(case, "dryer") == "warm"


@pytest.mark.parametrize(("states", "has_any"), [({}, False), ({"dryer": "warm"}, True)])
def test_a_device_has_no_setups_if_the_work_can_meet_none_that_takes_time(states, has_any):
    case = Case(one_plate() | {"x-states": states}, heated([{"from": "warm", "duration": 9}]))
    assert (setups_of(case, "dryer") is not None) == has_any


@pytest.mark.parametrize(("states", "since"), [({}, {}), ({"dryer": "cold"}, {"from": "cold"})])
def test_a_plan_lists_its_changeovers_and_repeats_each_steps_state(states, since):
    plan = planned(one_plate() | {"x-states": states}, heated())
    (setup,), dry = plan["x-setups"], step(plan, "Dry")
    assert setup == {"kind": "changeover", "machine": "dryer", **since, "to": "hot", "start": 22, "end": 27}
    assert dry["x-state"] == "hot"


def test_empty_travel_ends_as_its_move_starts_and_there_is_none_before_the_first():
    """The arm is at the hotel when it has delivered the first plate, so it travels only if told that it is away."""
    assert "x-setups" not in planned(two_jobs(), travelling())
    plan = planned(one_plate() | {"x-states": {"arm": "washer"}}, travelling())
    assert plan["x-setups"] == [
        {"kind": "travel", "machine": "arm", "from": "washer", "to": "hotel", "start": 2, "end": 5}
    ]
    assert legs(plan)[0]["start"] == 5


@pytest.mark.parametrize(
    ("status", "now", "state", "busy"),
    [("running", 25, "hot", ((22, 27),)), ("completed", 27, "hot", None), ("failed", 27, None, None)],
)
def test_a_changeover_that_has_begun_is_history(status, now, state, busy):
    document = at(now, planned(one_plate() | {"x-states": {"dryer": "cold"}}, heated()))
    document["x-setups"][0]["status"] = status
    case = Case(document, heated())
    assert (state_of(case, "dryer"), case.busy().get("dryer")) == (state, busy)
    first, *others = case.plan(case.serial(apart=5))["x-setups"]
    assert (first, len(others)) == (document["x-setups"][0], status == "failed")


def test_a_plan_with_setups_is_kept_at_every_moment():
    environment = heated() | {"transporters": travelling()["transporters"]}
    plan = planned(two_jobs() | {"x-states": {"arm": "dryer"}}, environment)
    for now in range(0, plan["objective"]["value"][1], 2):
        status = at(now, plan)
        case = Case(status, environment)
        again = case.plan(case.lowered.previous)
        assert timetable(again) == timetable(status)
        assert [setup["to"] for setup in again["x-setups"] if setup["kind"] == "travel"] == ["hotel"]
        assert [setup["to"] for setup in again["x-setups"] if setup["kind"] == "changeover"] == ["hot"]


@pytest.mark.parametrize(("change", "place"), [({}, "washer"), ({"x-by-hand": True, "transporter": None}, None)])
def test_an_arm_is_where_its_last_move_left_it(change, place):
    status = at(8, planned(one_plate(), travelling()))
    legs(status)[0].update(change)
    assert state_of(Case(status, travelling()), "arm") == place


def test_after_a_failed_move_the_arms_place_stays_unknown_once_the_entry_has_gone():
    status = at(8, planned(two_jobs() | {"x-states": {"arm": "hotel"}}, travelling()))
    legs(status, "a")[0]["status"] = "failed"
    plan = planned(status | {"x-keep-going": True}, travelling())
    assert plan["x-states"] == {"arm": {"state": None, "at": 7}}
    assert state_of(Case(plan | {"activities": []}, travelling()), "arm") is None


def test_a_job_that_leaves_takes_its_steps_but_not_their_state():
    plan = planned(two_jobs(), heated())
    status = at(legs(plan, "a")[-1]["end"], plan)
    case = Case(status, heated(), withdraw=("a",))
    left = case.plan(case.serial(apart=5))
    assert left["x-states"] == {"dryer": {"state": "hot", "at": step(plan, "Dry", "a")["end"]}}
    assert state_of(Case(left | {"x-setups": []}, heated()), "dryer") == "hot"


def test_a_state_that_is_stated_for_a_later_time_wins():
    plan = planned(two_jobs(), heated())
    status = at(legs(plan, "a")[-1]["end"], plan)
    for time, state in ((1, "hot"), (status["now"], "cold")):
        case = Case(status | {"x-states": {"dryer": {"state": "cold", "at": time}}}, heated())
        assert state_of(case, "dryer") == state


RUNNING = {"kind": "changeover", "machine": "drier", "to": "hot", "start": 0, "end": 5, "status": "running"}


@pytest.mark.parametrize(
    ("sections", "code", "words"),
    [
        ({"x-states": {"drier": "hot"}}, "unknown_machine", "did you mean 'dryer'"),
        ({"x-states": {"arm": "hotl"}}, "unknown_device", "did you mean 'hotel'"),
        ({"x-states": {"dryer": {"state": "hot", "at": 9}}}, "status_time_inconsistent", "after `now`"),
        ({"now": 1, "x-setups": [RUNNING]}, "unknown_machine", "did you mean 'dryer'"),
        ({"x-setups": [RUNNING | {"machine": "dryer"}]}, "status_missing_now", "the changeover of dryer to hot"),
    ],
)
def test_a_state_that_cannot_be_is_refused(sections, code, words):
    error = refusal(one_plate() | sections, heated())
    assert (error.code, words in error.message) == (code, True)


def test_a_state_that_nothing_names_gets_a_warning():
    warnings = Case(one_plate() | {"x-states": {"dryer": "colt"}}, heated()).warnings
    assert "did you mean 'cold'" in warnings["unknown_state"].message
