# Cell culture, imaged daily and passaged once.
spec_version: "0.5"
types:
  Plate: {domain: object}
processes:
  $import: steps.yaml
  one:
    kind: composite
    inputs: {plate: {type: Plate, phase: data}}
    outputs: {plate: {type: Plate, phase: data}}
    body:
      nodes:
      - {id: Image1, process: image, state: {plate: {from: inputs.plate}}}
      - {id: Grow1, process: grow, state: {plate: {from: Image1.plate}}}
      - {id: Image2, process: image, state: {plate: {from: Grow1.plate}}}
      - {id: Grow2, process: grow, state: {plate: {from: Image2.plate}}}
      - {id: Image3, process: image, state: {plate: {from: Grow2.plate}}}
      - {id: Passage, process: passage, state: {plate: {from: Image3.plate}}}
      - {id: Grow3, process: grow, state: {plate: {from: Passage.plate}}}
      returns: {plate: {from: Grow3.plate}}
  main:
    kind: composite
    inputs: {plates: {type: Array<Plate>, phase: data}}
    outputs: {plates: {type: Array<Plate>, phase: data}}
    body:
      nodes:
      - {id: Each, kind: map, process: one, each: {plate: {from: inputs.plates}}}
      returns: {plates: {from: Each.plate}}
entry: main
