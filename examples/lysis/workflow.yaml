# A viability assay: each plate cools, gets a reagent that lyses its cells, and is read.
spec_version: "0.5"
types:
  Plate: {domain: object}
processes:
  cool: &step
    kind: atomic
    inputs: {plate: {type: Plate, phase: data}}
    outputs: {plate: {type: Plate, phase: data}}
    objects: {map: {outputs.plate: inputs.plate}}
  delid: *step
  add_reagent: *step
  lyse: *step
  read: *step
  one_plate:
    kind: composite
    inputs: {plate: {type: Plate, phase: data}}
    outputs: {plate: {type: Plate, phase: data}}
    body:
      nodes:
      - {id: Cool, process: cool, state: {plate: {from: inputs.plate}}}
      - {id: Delid, process: delid, state: {plate: {from: Cool.plate}}}
      - {id: AddReagent, process: add_reagent, state: {plate: {from: Delid.plate}}}
      - {id: Lyse, process: lyse, state: {plate: {from: AddReagent.plate}}}
      - {id: Read, process: read, state: {plate: {from: Lyse.plate}}}
      returns: {plate: {from: Read.plate}}
  main:
    kind: composite
    inputs: {plates: {type: Array<Plate>, phase: data}}
    outputs: {plates: {type: Array<Plate>, phase: data}}
    body:
      nodes:
      - {id: Each, kind: map, process: one_plate, each: {plate: {from: inputs.plates}}}
      returns: {plates: {from: Each.plate}}
entry: main
