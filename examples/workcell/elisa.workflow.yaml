# An ELISA, whose plates are thrown away after the read.
spec_version: "0.5"
types:
  Plate: {domain: object}
processes:
  $import: steps.yaml
  one:
    kind: composite
    inputs: {plate: {type: Plate, phase: data}}
    outputs: {signal: {type: Float, phase: data}}
    body:
      nodes:
      - {id: Sample, process: add_sample, state: {plate: {from: inputs.plate}}}
      - {id: Bind, process: rt_60, state: {plate: {from: Sample.plate}}}
      - {id: Wash1, process: wash, state: {plate: {from: Bind.plate}}}
      - {id: Detect, process: add_elisa_reagent, state: {plate: {from: Wash1.plate}}, bind: {volume_ul: {value: 100.0}}}
      - {id: Bind2, process: rt_30, state: {plate: {from: Detect.plate}}}
      - {id: Wash2, process: wash, state: {plate: {from: Bind2.plate}}}
      - {id: TMB, process: add_elisa_reagent, state: {plate: {from: Wash2.plate}}, bind: {volume_ul: {value: 100.0}}}
      - {id: Develop, process: rt_15, state: {plate: {from: TMB.plate}}}
      - {id: Stop, process: add_elisa_reagent, state: {plate: {from: Develop.plate}}, bind: {volume_ul: {value: 50.0}}}
      - {id: Read, process: read, state: {plate: {from: Stop.plate}}, bind: {protocol: {value: A450}}}
      - {id: Discard, process: discard, state: {plate: {from: Read.plate}}}
      returns: {signal: {from: Read.signal}}
  main:
    kind: composite
    inputs: {plates: {type: Array<Plate>, phase: data}}
    outputs: {signals: {type: Array<Float>, phase: data}}
    body:
      nodes:
      - {id: Each, kind: map, process: one, each: {plate: {from: inputs.plates}}}
      returns: {signals: {from: Each.signal}}
entry: main
