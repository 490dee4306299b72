# Each plate gets its own volume of dye, and is then read.
spec_version: "0.5"
types:
  Plate: {domain: object}
processes:
  dispense:
    kind: atomic
    inputs: {plate: {type: Plate, phase: data}, volume_ul: {type: Float, phase: data}}
    outputs: {plate: {type: Plate, phase: data}}
    objects: {map: {outputs.plate: inputs.plate}}
  read:
    kind: atomic
    inputs: {plate: {type: Plate, phase: data}}
    outputs: {plate: {type: Plate, phase: data}, absorbance: {type: Float, phase: data}}
    objects: {map: {outputs.plate: inputs.plate}}
  assay:
    kind: composite
    inputs: {plate: {type: Plate, phase: data}, volume_ul: {type: Float, phase: data}}
    outputs: {plate: {type: Plate, phase: data}}
    body:
      nodes:
      - {id: Fill, process: dispense, state: {plate: {from: inputs.plate}}, bind: {volume_ul: {from: inputs.volume_ul}}}
      - {id: Read, process: read, state: {plate: {from: Fill.plate}}}
      returns: {plate: {from: Read.plate}}
  main:
    kind: composite
    inputs: {plates: {type: Array<Plate>, phase: data}, volumes_ul: {type: Array<Float>, phase: data}}
    outputs: {plates: {type: Array<Plate>, phase: data}}
    body:
      nodes:
      - {id: Each, kind: map, process: assay, each: {plate: {from: inputs.plates}, volume_ul: {from: inputs.volumes_ul}}}
      returns: {plates: {from: Each.plate}}
entry: main
