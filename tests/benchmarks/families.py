"""The benchmark's laboratories. The seed varies their durations and distances."""

from itertools import chain, cycle
from pathlib import Path
from random import Random

from tests.benchmarks.cases import as_jobs, over_plates
from tests.benchmarks.laboratory import Lab
from tests.benchmarks.protocol import Protocol
from tests.benchmarks.workcell import workcell


def pcr(lab, count):
    """A re-entrant line with no buffer: one arm, single stations, a pool of cyclers."""
    line = [
        lab.process("peel", lab.pool("peeler", 1), lab.about(25)),
        lab.process("dispense", lab.pool("dispenser", 1), lab.about(90)),
        lab.process("seal", lab.pool("sealer", 1), lab.about(30)),
        lab.process("cycle", lab.pool("cycler", 4), lab.about(900)),
        lab.process("spin", lab.pool("centrifuge", 1), lab.about(70)),
    ]
    protocol = Protocol()
    protocol.then(*line, *line)
    return over_plates(lab, protocol, count, arms=1)


def elisa(lab, count):
    """Three rounds through a twelve-bay incubator, with a washer whose buffer runs out."""
    dispenser, washer, bays = lab.pool("dispenser", 1), lab.pool("washer", 1), lab.rack("incubator", 12)
    lab.stock("washer0", "buffer", 100, lab.about(240))
    wash = lab.process("wash", washer, lab.about(100), draws={"buffer": 12})
    protocol = Protocol()
    for i, seconds in enumerate((3600, 1800, 900)):
        add = lab.process(f"add{i}", dispenser, lab.about(50))
        protocol.then(add, lab.process(f"incubate{i}", bays, lab.about(seconds), rests=True))
        protocol.then(wash if i < 2 else lab.process("stop", dispenser, lab.about(40)))
    protocol.then(lab.process("read", lab.pool("reader", 2), lab.about(200)))
    return over_plates(lab, protocol, count, arms=2)


def growth(lab, count):
    """Growth curves: twelve rounds of a wide shaker and two readers, on four like arms."""
    shake = lab.process("shake", lab.rack("shaker", 16), lab.about(900), rests=True)
    read = lab.process("read", lab.pool("reader", 2), lab.about(90))
    protocol = Protocol()
    protocol.then(lab.process("inoculate", lab.pool("handler", 1), lab.about(180)), *[shake, read] * 12)
    return over_plates(lab, protocol, count, arms=4)


def screen(lab, count):
    """One compound plate is carried over every assay plate, so the work is one connected graph."""
    source, target = lab.device("echo", "source", "target")
    protocol = Protocol()
    protocol.then(lab.process("peel", lab.pool("peeler", 1), lab.about(25)))
    stamp = lab.process("stamp", [{"plate": target, "compound": source}], lab.about(110))
    node = protocol.then(stamp, compound="inputs.compound")
    protocol.returns["compound"] = f"{node}.compound"
    protocol.then(
        lab.process("add_cells", lab.pool("dispenser", 2), lab.about(120)),
        lab.process("spin", lab.pool("centrifuge", 1), lab.about(60)),
        lab.process("incubate", lab.rack("incubator", 8), lab.about(1200), rests=True),
        lab.process("image", lab.pool("imager", 3), lab.about(480)),
    )
    return over_plates(lab, protocol, count, arms=2)


def libprep(lab, count):
    """Sequencing library preparation as jobs: two-plate steps, fetched and discarded reagents."""
    decks = [
        dict(zip(("plate", "reagent"), lab.device(f"handler{i}", "sample", "reagent"), strict=True)) for i in range(2)
    ]
    fetch = lab.process("fetch", lab.rack("fridge", 2), lab.about(30), creates=True)
    discard = lab.process("discard", lab.rack("waste", 1), lab.about(10), consumes=True)
    seal = lab.process("seal", lab.pool("sealer", 1), lab.about(30))
    peel = lab.process("peel", lab.pool("peeler", 1), lab.about(30))
    cyclers, magnets = lab.pool("cycler", 3), lab.rack("magnet", 2)
    protocol = Protocol()
    for i, seconds in enumerate((900, 2400, 1200, 1800, 600, 1500)):
        mix = lab.process(f"mix{i}", decks, lab.about(420))
        node = protocol.then(mix, reagent=f"{protocol.add(fetch)}.plate")
        protocol.add(discard, plate=f"{node}.reagent")
        protocol.then(seal, lab.process(f"cycle{i}", cyclers, lab.about(seconds)), peel)
        if i % 2:
            protocol.then(lab.process(f"beads{i}", magnets, lab.about(600), rests=True))
    return as_jobs(lab, [protocol] * count, arms=4)


def rnaseq(lab, count):
    """The S-LAB RNA-seq case study (Itoh et al. 2021, doi:10.1177/24726303211021790), with one bay on each machine.

    Machines and minutes are the published ones, so the seed changes nothing.
    """
    pools = {"maholo": lab.pool("maholo", 2), "tecan": lab.pool("tecan", 2), "pcr": lab.pool("pcr", 10)}
    minutes = (106, 75, 75, 3, 30, 87, 30, 57, 35, 4, 10, 33, 45, 45)
    protocol = Protocol()
    for i, (kind, time) in enumerate(zip(chain(["maholo"], cycle(["tecan", "pcr"])), minutes, strict=False)):
        protocol.then(lab.process(f"step{i}", pools[kind], 60 * time))
    return as_jobs(lab, [protocol] * count, arms=4, move_time=300)


def mixed(lab, count):
    """A shared facility: every job runs a different protocol over the same eight kinds of machine."""
    kinds = [lab.pool(f"{name}_", lab.random.choice((1, 2, 2, 3))) for name in "abcdefgh"]
    hotel = lab.rack("hotel", 6)
    protocols = [Protocol() for _ in range(count)]
    for j, protocol in enumerate(protocols):
        for k, pool in enumerate(lab.random.sample(kinds, lab.random.randint(5, 8))):
            protocol.then(lab.process(f"work{j}_{k}", pool, lab.random.randint(30, 300) * len(pool)))
            if lab.random.random() < 0.2:
                protocol.then(lab.process(f"rest{j}_{k}", hotel, lab.random.randint(300, 1200), rests=True))
    return as_jobs(lab, protocols, arms=2)


def blocking(jobs):
    """A job shop of (machine, time) rows, as a blocking shop without swaps.

    Times are multiplied by 1,000 and a move takes 1, so `makespan // 1000` compares with published makespans.
    """
    lab = Lab(Random(0))
    machines = lab.pool("m", 1 + max(machine for job in jobs for machine, _ in job))
    protocols = [Protocol() for _ in jobs]
    for j, job in enumerate(jobs):
        for k, (machine, time) in enumerate(job):
            protocols[j].then(lab.process(f"op{j}_{k}", [machines[machine]], time * 1000))
    return as_jobs(lab, protocols, arms=0, move_time=1, objective={"kind": "makespan"})


def read_job_shop(path):
    """The OR-Library layout: the numbers of jobs and machines, then a line of machine and time pairs for each job."""
    rows = [line.split() for line in path.read_text(encoding="utf-8-sig").splitlines()]
    size, *jobs = [list(map(int, row)) for row in rows if row and all(map(str.isdecimal, row))] or [[]]
    if not jobs or size[0] != len(jobs) or any(len(job) % 2 for job in jobs):
        raise ValueError(f"{path} must give the number of jobs, and then a line of machine and time pairs for each")
    return [list(zip(job[::2], job[1::2], strict=True)) for job in jobs]


FAMILIES = {family.__name__: family for family in (pcr, elisa, growth, screen, libprep, rnaseq, mixed, workcell)}


def waits(case):
    """No plate waits over a minute at any step, but for those of side plates and of the compound plate."""
    for name, process in case.environment["processes"].items():
        if name not in ("fetch", "discard", "stamp"):
            process["x-max-wait"] = 60


def breaks(case):
    """The first step's machine, or one of them, is serviced for half an hour in every four."""
    workflow = next(iter(case.workflows.values()))
    first = next(name for name in workflow["processes"] if name != "fetch")
    machine = case.environment["processes"][first]["modes"][0]["devices"][0]
    case.document["x-downtime"] = [{"machine": machine, "start": 12600, "end": 14400, "every": 14400}]


def late(case):
    """Any work may take a tenth longer."""
    case.environment["x-overrun"] = "10%"


LIMITS = {limit.__name__: limit for limit in (waits, breaks, late)}


def build(name, seed=0):
    """The case `FAMILY:SIZE`, `FAMILY+waits+breaks+late:SIZE` with any of those, or `blocking:FILE`."""
    kind, _, size = name.partition(":")
    family, *limits = kind.split("+")
    if kind == "blocking":
        return blocking(read_job_shop(Path(size)))
    if family not in FAMILIES or not size.isdecimal() or not int(size) or set(limits) - set(LIMITS):
        raise ValueError(f"{name!r} is not blocking:FILE, or FAMILY:SIZE with one of {', '.join(FAMILIES)}")
    case = FAMILIES[family](Lab(Random(f"{family}{seed}")), int(size))
    for limit in limits:
        LIMITS[limit](case)
    return case
