"""Seeded protocols with tight limits: a plate, or two that meet, through machines that their steps share."""

from random import Random

from ofplang.schedule.testing import Scenario
from tests.analysis.labs import environment, on, resting, workflow
from tests.workflow.building import PLATE, atomic, composite, node

MOVE, DAY = 20, 86400
PAIR = {"a": "Plate", "b": "Plate"}


def protocol(seed, units):
    """The same seed gives the same protocol for any number of units, each with bays of its own in the hotel.

    Stocks are refilled and downtime repeats, so if one unit has a plan then the units have one, one after another.
    """
    return _Protocol(Random(seed)).scenario(units)


class _Protocol:
    def __init__(self, random):
        self.random = random
        self.machines = [f"m{index}" for index in range(random.randint(3, 6))]
        self.stocked = random.sample(self.machines, random.choice([0, 0, 0, 1, 1, 2]))
        self.processes, self.nodes, self.gaps = {}, [], []
        self.ends = self._two_plates() if random.random() < 0.7 else {"a": self._steps("inputs.a", 3, 10)}

    def scenario(self, units):
        random, ports = self.random, list(self.ends)
        bays = {"hotel": len(ports) * units, "incubator": random.randint(2, 5), "deck": 2}
        lab = environment(
            self.processes,
            bays | dict.fromkeys(self.machines, 1),
            arms=random.choice([1, 1, 1, 2]),
            stocks=dict.fromkeys(self.stocked, 100),
            refill=600 if self.stocked else None,
            move=MOVE,
        )
        homes = {port: [f"hotel.s{at * units + unit}" for unit in range(units)] for at, port in enumerate(ports)}
        document = {"interface": {"inputs": homes, "outputs": homes}, "activities": [], "x-gaps": self.gaps}
        if self.stocked:
            document["inventories"] = {"levels": {device: {"buffer": 100} for device in self.stocked}}
        if random.random() < 0.5:
            machine = random.choice([*self.machines, "arm0", *["operator"] * len(self.stocked)])
            start, every = random.choice([(DAY // 3, DAY), (DAY // 3, DAY), (9000, 10800), (3300, 3600)])
            document["x-downtime"] = [{"machine": machine, "start": start, "end": every, "every": every}]
        return Scenario({None: self._workflow(ports)}, lab, document)

    def _workflow(self, ports):
        one, many = dict.fromkeys(ports, "Plate"), dict.fromkeys(ports, "Array<Plate>")
        each = node("Each", "unit", kind="map", each={port: f"inputs.{port}" for port in ports})
        return workflow(
            {name: atomic(PAIR, PAIR) if name == "meet" else atomic(PLATE, PLATE) for name in self.processes}
            | {
                "unit": composite(one, one, self.nodes, **self.ends),
                "main": composite(many, many, [each], **{port: f"Each.{port}" for port in ports}),
            }
        )

    def _two_plates(self):
        before = {port: self._steps(f"inputs.{port}", 0, 4) for port in PAIR}
        spots = {"a": "deck.s0", "b": "deck.s1"}
        mode = {"devices": ["deck"], "duration": 90, "input_spots": spots, "output_spots": spots}
        self.processes["meet"] = {"modes": [mode]} | self._longest_wait([None, 30, 60])
        self.nodes.append(node("meet", "meet", state=before))
        return {port: self._steps(f"meet.{port}", 0, 4) for port in PAIR}

    def _steps(self, source, least, most):
        """Some steps of one plate, perhaps with a gap between two of them. Returns the last one's output."""
        random, names = self.random, []
        for _ in range(random.randint(least, most)):
            names.append(name := f"step{len(self.nodes)}")
            self.processes[name] = self._process() | self._longest_wait([None, 0, 0, 5, 10, 30, 30])
            self.nodes.append(node(name, name, state={"p": source}))
            source = f"{name}.p"
        if len(names) > 1 and random.random() < 0.4:
            first, last = sorted(random.sample(range(len(names)), 2))
            between = sum(self.processes[name]["modes"][0]["duration"] + MOVE for name in names[first + 1 : last])
            shortest = between + MOVE + random.choice([0, 0, 10, 30, 200])
            ends = {"from": f"Each/*/{names[first]}", "to": f"Each/*/{names[last]}"}
            longest = random.choice([{}, *({"max": shortest + slack} for slack in (0, 0, 10, 60))])
            self.gaps.append(ends | {"min": shortest} | longest)
        return source

    def _process(self):
        random = self.random
        if random.random() < 0.25:
            return resting("incubator.*", random.choice([300, 900, 1800]))
        machines = random.sample(self.machines, random.choice([1, 1, 2]))
        process = on(" ".join(machines), 10 * random.randint(2, 30))
        for machine, mode in zip(machines, process["modes"], strict=True):
            if machine in self.stocked and random.random() < 0.7:
                mode["consumption"] = {f"{machine}.buffer": random.choice([10, 20, 30])}
        return process

    def _longest_wait(self, choices):
        wait = self.random.choice(choices)
        return {} if wait is None else {"x-max-wait": wait}
