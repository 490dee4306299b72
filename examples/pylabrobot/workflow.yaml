# Each plate gets a series of volumes of dye in its first column, and is then read.
spec_version: "0.5"
types:
  Plate: {domain: object}
processes:
  add_dye:
    kind: atomic
    inputs: {plate: {type: Plate, phase: data}, volumes_ul: {type: Array<Float>, phase: data}}
    outputs: {plate: {type: Plate, phase: data}}
    objects: {map: {outputs.plate: inputs.plate}}
  read:
    kind: atomic
    inputs: {plate: {type: Plate, phase: data}, wavelength_nm: {type: Int, phase: data}}
    outputs: {plate: {type: Plate, phase: data}, absorbances: {type: Array<Float>, phase: data}}
    objects: {map: {outputs.plate: inputs.plate}}
  series:
    kind: composite
    inputs: {plate: {type: Plate, phase: data}, volumes_ul: {type: Array<Float>, phase: data}}
    outputs: {plate: {type: Plate, phase: data}}
    body:
      nodes:
      - {id: Add, process: add_dye, state: {plate: {from: inputs.plate}}, bind: {volumes_ul: {from: inputs.volumes_ul}}}
      - {id: Read, process: read, state: {plate: {from: Add.plate}}, bind: {wavelength_nm: {value: 450}}}
      returns: {plate: {from: Read.plate}}
  main:
    kind: composite
    inputs: {plates: {type: Array<Plate>, phase: data}, volumes_ul: {type: Array<Array<Float>>, phase: data}}
    outputs: {plates: {type: Array<Plate>, phase: data}}
    body:
      nodes:
      - {id: Each, kind: map, process: series, each: {plate: {from: inputs.plates}, volumes_ul: {from: inputs.volumes_ul}}}
      returns: {plates: {from: Each.plate}}
entry: main
