"""Batches and parking."""

import pytest

from tests.verifier.plans import machine, move, one_plate, relay, two_jobs, use_right_bay


def one_run(**keys):
    """Both plates are in the oven by 4, and are heated together until 14."""
    run = two_jobs()
    process = run.environment["processes"]["heat"]
    modes = [mode | {"x-batch-group": "gentle", "device_access": True} for mode in process["modes"]]
    process.update({"x-batch": 2, "modes": modes})
    use_right_bay(run)
    run.delay(2, "heat_a", "store_a")
    run.delay(-12, "fetch_b", "heat_b")
    run.delay(-10, "store_b")
    run.promise(a=16, b=18)
    for name in "heat_a", "heat_b":
        run[name].update(keys)
    return run


BATCHED = {"x-batched": 1}


def too_many(run):
    run.environment["processes"]["heat"]["x-batch"] = 1


def another_mode(run):
    run.environment["processes"]["heat"]["modes"][1]["x-batch-group"] = "fierce"


def written_apart(run):
    for mode in run.environment["processes"]["heat"]["modes"]:
        del mode["x-batch-group"]


def another_command(run):
    run.environment["processes"]["heat"]["modes"][1]["x-command"] = "bake"


def other_data(run):
    run.works["b"].data_key = lambda step, job: "hotter"


def apart(run):
    run.delay(1, "heat_b")


def test_a_batch_shares_its_device_its_recovery_and_its_attendant():
    run = one_run(**BATCHED, **{"x-attendant": {"id": "operator"}})
    run.environment["processes"]["heat"]["x-attended"] = {"by": "operator"}
    machine(run, "oven")["x-recovery"] = 5
    assert run.broken() == set()


def test_a_batch_has_one_attendant():
    run = one_run(**BATCHED, **{"x-attendant": {"id": "operator"}})
    run.environment["processes"]["heat"]["x-attended"] = {"by": ["operator", "student"]}
    run["heat_b"]["x-attendant"] = {"id": "student"}
    assert run.broken() == {"batch"}


@pytest.mark.parametrize("fault", [too_many, another_mode, written_apart, another_command, other_data, apart])
def test_steps_share_a_run_only_if_it_suits_them_all(fault):
    run = one_run(**BATCHED)
    fault(run)
    run.delay(1, "store_a", "store_b")
    run.promise(a=17, b=19)
    assert run.broken() == {"batch"}


def test_a_step_cannot_join_a_batch_that_has_started():
    run = one_run(**BATCHED)
    run.report(4, completed="fetch_a fetch_b", running="heat_a")
    assert run.broken() == {"batch", "machine_exclusion"}


def test_our_plans_say_which_steps_share_a_run():
    run = one_run()
    run.sign()
    assert run.broken() == {"machine_exclusion"}


def test_another_tool_batches_steps_by_starting_them_together():
    run = one_run()
    assert run.broken() == set()
    other_data(run)
    assert run.broken() == {"batch"}


def parked(*spots, **keys):
    """The plate goes from the oven to the reader by way of those spots."""
    run = one_plate()
    machine(run, "hub")["x-parking"] = machine(run, "rack")["x-parking"] = True
    run.drop("carry")
    way = ["oven.left", *spots, "reader.stage"]
    for leg, time in enumerate(range(12, 14 + 2 * len(spots), 2)):
        run.activities[f"leg{leg}"] = move("Heat", "Read", *way[leg : leg + 2], time, time + 2, seq=2 * leg)
        if leg:
            run.activities[f"relay{leg}"] = relay("Heat", "Read", way[leg], time, 2 * leg - 1, **keys)
    run.delay(2 * len(spots), "read", "store")
    return run


PARKED = {"x-parked": True}


def test_an_arc_may_park_whatever_the_limit_on_legs_but_only_where_the_device_allows_it():
    run = parked("hub.deck", **PARKED)
    assert run.broken() == set()
    del machine(run, "hub")["x-parking"]
    assert run.broken() == {"parking"}


def test_an_arc_parks_once():
    run = parked("hub.deck", "rack.c", **PARKED)
    run.settings["max_transport_legs"] = 2
    assert run.broken() == {"parking"}


def test_an_arc_that_parks_has_two_legs():
    run = parked("hub.deck", "rack.c")
    run["relay1"].update(PARKED)
    run.settings["max_transport_legs"] = 3
    assert run.broken() == {"parking"}


def test_a_parked_plate_is_not_parked_again_by_a_replan():
    run = parked("hub.deck", "rack.c", **PARKED)
    run.report(14, completed="fetch heat leg0")
    assert run.broken() == {"parking"}


def test_another_tool_parks_without_saying_so():
    run = parked("hub.deck")
    assert run.broken() == set()
    run.sign()
    assert run.broken() == {"leg_limit"}


def test_parking_keeps_a_longest_wait_but_not_a_gap():
    run = parked("hub.deck", **PARKED)
    run.environment["processes"]["heat"]["x-max-wait"] = 0
    run.delay(50, "leg1", "read", "store")
    assert run.broken() == set()
    run.state("x-gaps", [{"from": "Heat", "to": "Read", "max": 50}])
    assert run.broken() == {"gap"}
