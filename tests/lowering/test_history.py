import copy

import pytest

from ofplang.schedule.lowering import Changes
from ofplang.schedule.model import FOREVER, UNPLANNED, Refill
from tests.lowering.building import MANY, Case, at, lab, legs, one_plate, refusal, row, step, timetable, two_plates
from tests.workflow.building import PLATE, composite, node, workflow

PLAN = Case(one_plate()).plan()
"""In 0-2, Wash 2-12, on 12-14, Dry 14-34, out 34-36."""


def test_a_running_step_is_a_busy_machine_and_an_arrival():
    case = Case(at(5, PLAN))
    assert case.outline() == [("arrival", "p"), ("step", "Dry"), ("delivery", "p")]
    arrival = case.problem.activities[0]
    assert (arrival.earliest, arrival.modes[0].duration, arrival.untouched) == (5, 7, False)
    assert case.busy() == {"washer": ((2, 12),)}
    assert (case.problem.reached, case.problem.jobs[0].reached) == (12, 12)


def test_a_running_move_holds_three_machines_and_the_spot_that_it_leaves():
    case = Case(at(13, PLAN))
    assert case.busy() == dict.fromkeys(["washer", "dryer", "arm", "washer.stage"], ((12, 14),))
    assert [move.folds for move in case.problem.moves] == [True, False]


def test_the_margin_moves_only_the_end_of_running_work():
    status = at(5, PLAN)
    plan = Case(status, running_margin=20).plan()
    assert plan["activities"][:2] == [status["activities"][0], status["activities"][1] | {"end": 25}]


def test_a_plate_whose_mode_has_gone_goes_on_through_a_relay():
    environment = lab()
    del environment["processes"]["dry"]["modes"][0]
    case = Case(at(14, PLAN), environment)
    assert case.lowered.previous.modes == (0, UNPLANNED, UNPLANNED)
    plan = case.plan()
    assert timetable(plan)[2:6] == [
        "12-14 washer.stage>dryer.s1 completed",
        "14-14 dryer.s1 #1 completed",
        "14-16 dryer.s1>dryer.s2 #2",
        "16-46 Dry",
    ]
    assert case.lowered.changes(case.serial()) == Changes(steps=1, new=0, other_mode=1, moved=0)
    assert timetable(Case(at(20, plan), environment).plan())[3] == "14-14 dryer.s1 #1 completed"


def test_history_needs_neither_its_mode_nor_its_process_in_the_environment():
    environment = lab()
    del environment["processes"]["wash"]
    assert Case(at(12, PLAN), environment).plan()["objective"]["value"] == 36


def test_a_step_with_no_echo_is_read_from_the_environment_and_given_one():
    status = at(5, PLAN)
    for key in ("devices", "input_spots", "output_spots"):
        del step(status, "Wash")[key]
    assert step(Case(status).plan(), "Wash") == step(at(5, PLAN), "Wash")
    step(status, "Wash")["mode"] = "onyl"
    assert refusal(status).code == "status_mode_unknown"


def test_a_running_step_that_echoes_no_devices_still_holds_those_of_its_spots():
    status = at(5, PLAN)
    del step(status, "Wash")["devices"]
    assert Case(status).busy() == {"washer": ((2, 12),)}


def test_a_finished_run_has_nothing_to_plan_and_keeps_its_output_spot():
    case = Case(at(90, PLAN))
    assert (case.outline(), case.busy()) == ([], {"hotel.a": ((34, FOREVER),)})
    assert case.plan()["objective"]["value"] == 36


def test_shifting_a_delivered_unbound_output_is_not_the_jobs_work():
    unbound = {"interface": {"inputs": {"p": "hotel.a"}}, "objective": {"kind": ["completion_time_sum", "makespan"]}}
    case = Case(at(50, Case(one_plate(**unbound)).plan()))
    ((move,), (_, delivery)) = case.problem.moves, case.problem.activities
    assert (move.folds, move.completes, case.spots(delivery.modes)[0]) == (True, False, "dryer.s1")
    assert case.plan()["objective"]["value"] == [34, 34]
    assert case.plan(case.serial(modes={1: 1}))["objective"]["value"] == [34, 52]


def test_a_step_waits_for_the_data_of_one_that_is_running():
    steps = [node("Read", "read", state={"p": "inputs.p"}), node("Scale", "scale", bind={"x": "Read.x"})]
    flow, environment = workflow(composite(PLATE, PLATE, steps, p="Read.p")), lab()
    environment["processes"] = {"read": environment["processes"]["wash"], "scale": {"modes": [{"duration": 1}]}}
    environment["transports"].append(row("washer.stage", "hotel.a"))
    first = Case(one_plate(), environment, flow)
    later = Case(at(5, first.plan()), environment, flow).problem
    assert (len(first.problem.precedences), later.precedences, later.activities[-1].earliest) == (1, (), 12)
    status = at(20, first.plan())
    step(status, "Scale").update(start=11, end=12)
    assert "Read, which it waits for, ends at 12" in refusal(status, environment, flow).message


@pytest.mark.parametrize(
    ("spoil", "code", "words"),
    [
        (lambda s: s.pop("now"), "status_missing_now", "add `now`"),
        (lambda s: step(s, "Dry").update(status="completed"), "status_time_inconsistent", "its end, 34, is after"),
        (lambda s: legs(s)[2].update(status="running"), "status_time_inconsistent", "its start, 34, is after"),
        (lambda s: step(s, "Dry").update(start=13), "status_time_inconsistent", "ends at 14"),
        (lambda s: step(s, "Wash").update(node=["Wsah"]), "status_node_unknown", "did you mean 'Wash'"),
        (lambda s: step(s, "Wash").update(process="dry"), "status_process_mismatch", "runs wash, not dry"),
        (lambda s: legs(s)[1]["arc"]["to"].update(port="q"), "status_arc_unknown", "from Wash.p to Dry.q"),
        (lambda s: s["activities"].append(step(s, "Wash")), "status_duplicate", "step Wash"),
        (lambda s: s["activities"].append(legs(s)[0]), "status_duplicate", "`seq`"),
        (lambda s: legs(s)[1].pop("status"), "broken_transport_chain", "no move has brought p"),
        (
            lambda s: step(s, "Wash").pop("status"),
            "broken_transport_chain",
            "Wash, which it waits for, has not started",
        ),
        (lambda s: step(s, "Wash").update(status="running"), "broken_transport_chain", "is running"),
        (lambda s: legs(s)[1].update(to_spot="dryer.s2"), "broken_transport_chain", "left it on dryer.s2"),
        (lambda s: step(s, "Dry").pop("output_spots"), "arc_unreachable", "add that to its `output_spots`"),
        (lambda s: step(s, "Dry").update(output_spots={"p": "dryer.s9"}), "arc_unreachable", "keep the spot"),
        (lambda s: step(s, "Dry").update(status="failed", end=20), "terminal_status_not_replannable", "Dry is failed"),
        (lambda s: s.update(occupied=[{"spot": "dryer.s1", "since": 33}]), "occupied_spot_in_use", "step Dry"),
    ],
)
def test_a_history_that_cannot_have_happened_is_refused(spoil, code, words):
    status = at(20, PLAN)
    spoil(status)
    error = refusal(status)
    assert (error.code, words in error.message) == (code, True), error


def test_a_hold_that_begins_after_running_work_can_be_fed_back():
    plan = Case(one_plate(occupied=[{"spot": "washer.stage", "since": 14}])).plan()
    assert Case(at(5, plan)).plan()["occupied"] == plan["occupied"]


def test_overlaps_in_the_log_are_facts():
    status = at(60, Case(two_plates(), flow=MANY).plan())
    legs(status)[3]["start"] -= 1
    case = Case(status, flow=MANY)
    assert "(34 to 36) and the move from hotel.b to washer.stage (35 to 38)" in case.warnings["status_overlap"].message
    assert legs(case.plan())[3]["start"] == 35


def containers(data):
    if isinstance(data, dict | list):
        yield id(data)
        for item in data.values() if isinstance(data, dict) else data:
            yield from containers(item)


def test_a_plan_shares_nothing_with_its_inputs_or_another_plan():
    case = Case(at(20, Case(two_plates(**{"x-deadline": 999}), flow=MANY).plan()), flow=MANY)
    before = copy.deepcopy(case.document.plain)
    meta = {"workflow": ["a", "b"]}
    ids = list(
        containers([case.render(meta=meta).plan, case.plan(), case.document.plain, case.environment.plain, meta])
    )
    assert len(ids) == len(set(ids))
    assert case.document.plain == before


def refilled():
    """A refill of 7 at 0-5; the first wash draws at 7 and the second at 43."""
    case = Case(two_plates(inventories={"levels": {"washer": {"buffer": 3}}}), lab(buffer=True), MANY)
    return case.plan(case.serial(refills=[Refill(*case.problem.refill_options[0][:2], 0, 5)]))


@pytest.mark.parametrize(("now", "level", "carried"), [(0, 3, 3), (3, 10, 3), (5, 10, 10), (8, 6, 6)])
def test_levels_are_replayed_and_can_be_carried(now, level, carried):
    case = Case(at(now, refilled()), lab(buffer=True), MANY, carry_levels_to_now=True)
    plan = case.plan(case.lowered.previous)
    assert case.problem.stocks[0].level == level
    assert plan["inventories"] == {"levels": {"washer": {"buffer": carried, "soap": 5 * (now >= 5)}}, "at": now}
    assert Case(plan, lab(buffer=True), MANY).problem.stocks == case.problem.stocks


def test_a_draw_that_begins_now_is_not_counted_twice():
    status = at(7, refilled())
    step(status, "Each/0/Wash")["status"] = "running"
    plan = Case(status, lab(buffer=True), MANY, carry_levels_to_now=True).plan()
    assert plan["inventories"]["levels"]["washer"]["buffer"] == 10
    assert Case(plan, lab(buffer=True), MANY).problem.stocks[0].level == 6


def test_stocks_leave_the_problem_with_their_last_draw():
    problem = Case(at(44, refilled()), lab(buffer=True), MANY).problem
    assert (problem.stocks, problem.refill_options, problem.objective) == ((), (), ("makespan",))


def test_a_new_refill_takes_an_id_that_history_has_not():
    case = Case(at(41, refilled()), lab(buffer=True), MANY)
    plan = case.plan(case.serial(refills=[Refill(*case.problem.refill_options[0][:2], 41, 46)]))
    assert [line for line in timetable(plan) if "repl" in line] == [
        "0-5 replenishment_0 completed",
        "41-46 replenishment_1",
    ]


@pytest.mark.parametrize(("amount", "words"), [(8, "to 11 at 5"), (None, "to -1 at 7")])
def test_a_history_that_overfills_or_overdraws_is_refused(amount, words):
    status = at(20, refilled())
    status["activities"][0]["amounts"] = {"buffer": amount} if amount else {"soap": 1}
    error = refusal(status, lab(buffer=True), MANY)
    assert (error.code, words in error.message) == ("status_inventory_inconsistent", True)


def test_the_old_plan_is_the_same_plan_at_every_moment():
    plan = refilled()
    for now in range(74):
        case = Case(status := at(now, plan), lab(buffer=True), MANY)
        assert case.plan(case.lowered.previous)["activities"] == status["activities"]
        assert case.lowered.changes(case.lowered.previous)[1:] == (0, 0, 0)


def test_the_old_plan_keeps_only_what_still_has_its_route():
    environment = lab()
    environment["transports"].remove(row("washer.stage", "dryer.s1"))
    first = Case(two_plates(), flow=MANY)
    status = first.plan(first.serial(modes={"Each/1/Dry": 1}))
    assert Case(status, environment, MANY).lowered.previous.modes == (0, 0, UNPLANNED, UNPLANNED, 0, 0, 1, 0)


def test_changes_count_steps_that_are_new_or_moved():
    status = Case(two_plates(), flow=MANY).plan()
    status["activities"].remove(step(status, "Each/0/Wash"))
    case = Case(status, flow=MANY)
    assert case.lowered.changes(case.serial(pauses={"Each/1/Wash": 1})) == Changes(
        steps=4, new=1, other_mode=0, moved=2
    )


def test_a_lone_workflow_goes_on_after_a_refill_has_failed():
    status = at(5, refilled())
    (refill,) = (entry for entry in status["activities"] if entry["kind"] == "replenishment")
    refill["status"] = "failed"
    problem = Case(status, lab(buffer=True), MANY).problem
    assert [stock.level for stock in problem.stocks] == [status["inventories"]["levels"]["washer"]["buffer"]]
    assert problem.refill_options
