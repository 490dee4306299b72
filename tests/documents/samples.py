"""Sound environments and documents that between them use every key, and ways to break them."""

from ofplang.schedule.documents import validate_document, validate_environment

ENVIRONMENT = """\
time: {unit: second}
devices:
- id: hotel
  spots: [a, b]
- id: washer
  spots: [stage]
  resources:
    buffer: {capacity: 100}
transporters:
- {id: arm, x-command: [move]}
replenishers:
- {id: operator}
replenishments:
- {replenisher: operator, device: washer, duration: 240}
transports:
- {transporter: arm, from: hotel.a, to: washer.stage, duration: 20}
- {transporter: null, from: washer.stage, to: hotel.a, duration: 0}
x-routes:
- {transporter: [arm], between: [hotel, washer], duration: 25}
processes:
  wash:
    x-max-wait: 60
    modes:
    - id: gentle
      devices: [washer]
      duration: 90
      input_spots: {plate: washer.stage}
      output_spots: {plate: washer.stage}
      consumption: {washer.buffer: 30}
      x-command: [wash, --gentle]
  rest:
    modes:
    - devices: [hotel]
      device_access: false
      duration: 600
      input_spots: {plate: hotel.*}
      output_spots: {plate: hotel.*}
      x-max-wait: 5
  average:
    modes: [{duration: 0}]
"""

DOCUMENT = """\
time: {unit: minute}
now: 30
outcome: feasible
objective: {kind: [makespan, replenishment_count], value: [50, 1]}
jobs:
- id: first
  release: 0
  bound: 50
  fingerprint: "0123"
  interface:
    inputs: {plates: [hotel.a, hotel.b]}
    outputs: {best: hotel.a}
  expansion:
    lengths: [{node: [], port: labels, index: [1], length: 2}]
    arms: [{node: [Each, 0, Choose], arm: then}]
    loops: [{node: [Clean], count: 3, ended: true}]
inventories: {levels: {washer: {buffer: 70}}, at: 4}
occupied: [{spot: hotel.c, since: 3}]
x-gaps: [{from: Each/*/Stop, to: Each/*/Read, min: 1, max: 6, job: first}]
x-downtime: [{machine: operator, start: 480, end: 1440, every: 1440}]
x-deadline: {first: 240}
activities:
- kind: transport
  job: first
  status: completed
  start: 0
  end: 2
  from_spot: hotel.b
  to_spot: washer.stage
  transporter: arm
  arc: {from: {node: [], port: plates, index: [1]}, to: {node: [Each, 1, Wash], port: plate}}
  x-object: plates[1]
- kind: processing
  job: first
  status: running
  start: 2
  end: 40
  process: wash
  mode: gentle
  node: [Each, 1, Wash]
  devices: [washer]
  device_access: true
  input_spots: {plate: washer.stage}
  consumption: {washer.buffer: 30}
  x-max-wait: 60
- {kind: replenishment, id: r0, status: failed, start: 1, end: 2, device: washer, replenisher: op, amounts: {buffer: 9}}
- kind: relay
  job: first
  start: 41
  end: 41
  seq: 1
  spot: hotel.a
  arc: {from: {node: [A], port: p}, to: {node: [B, "@out", cup], port: in}}
- {kind: gate, job: first, start: 5, end: 5, node: [B, "@out", cups, 1], spot: hotel.a}
- {kind: decision, job: first, start: 5, end: 5, node: [B], arm: else, assumed: true, condition: {node: [A], port: v}}
- {kind: reservation, job: first, start: 5, end: 9, node: [B], spots: [hotel.a]}
meta: {anything: [goes]}
"""

WORKCELL = """\
time: {unit: second}
x-zone: Europe/Berlin
devices:
- {id: hotel, x-bays: 3, x-parking: yes}
- id: block
  spots: [s1]
  x-changeovers: [{duration: 3m}, {from: hot, to: cold, duration: 20m}]
- {id: rotor, spots: [b01..b02]}
transporters:
- id: arm
  x-rail: {handling: 15s, positions: {hotel: 0, block: 10, rotor: 33}}
  x-travel: [{from: rotor, to: hotel, duration: 5}]
  x-hours: Mon-Sun 22:00-06:00
replenishers: [{id: tech, x-hours: [Mon-Fri 8:00-17:00, saturday 09:00 - 12:00]}]
x-routes: [{transporter: arm, from: hotel.s1..s2, to: block, duration: 9}]
processes:
  melt:
    x-state: hot
    modes:
    - {devices: [block], duration: 1m}
    - {devices: [block], duration: 1h, x-state: cold}
  spin:
    x-batch: 2
    modes: [&spin {devices: [rotor], duration: 2m, input_spots: {plate: rotor.*}, output_spots: {plate: rotor.*}}]
"""

WORKCELL_DOCUMENT = """\
time: {unit: second}
x-start: 2027-01-04 08:00
x-zone: Europe/Berlin
jobs:
- id: first
  x-priority: -1
  x-due: 2027-01-04 17:30
  interface: {inputs: {plates: hotel.s1..s2}}
x-gaps: [{to: Each/*/Melt, until: end, spread: 5m}]
x-states: {block: cold, arm: {state: null, at: 1m}}
x-setups:
- {kind: changeover, machine: block, from: cold, to: hot, start: 0, end: 3m, status: running}
- {kind: travel, machine: arm, from: hotel, to: block, start: 200, end: 210}
activities: []
"""


def saved(folder, content, name="input.yaml"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def slots(value):
    for key in list(value) if type(value) is dict else range(len(value)) if type(value) is list else ():
        yield value, key
        yield from slots(value[key])


def changed(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


def diagnose(folder, text, old, new):
    """The diagnostics of a sample with one change."""
    validate = validate_environment if text in (ENVIRONMENT, WORKCELL) else validate_document
    return validate(saved(folder, changed(text, old, new))).diagnostics
