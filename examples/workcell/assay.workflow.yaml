# A three-day assay of cell viability.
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
      - {id: Delid1, process: delid, state: {plate: {from: inputs.plate}}}
      - {id: Seed, process: seed, state: {plate: {from: Delid1.plate}}, bind: {volume_ul: {value: 40.0}}}
      - {id: Relid1, process: relid, state: {plate: {from: Seed.plate}}}
      - {id: Inc24, process: incubate_24h, state: {plate: {from: Relid1.plate}}}
      - {id: Delid2, process: delid, state: {plate: {from: Inc24.plate}}}
      - {id: Compound, process: add_compound, state: {plate: {from: Delid2.plate}}}
      - {id: Relid2, process: relid, state: {plate: {from: Compound.plate}}}
      - {id: Spin, process: spin, state: {plate: {from: Relid2.plate}}}
      - {id: Inc48, process: incubate_48h, state: {plate: {from: Spin.plate}}}
      - {id: Cool, process: rt_30, state: {plate: {from: Inc48.plate}}}
      - {id: Delid3, process: delid, state: {plate: {from: Cool.plate}}}
      - {id: CTG, process: add_ctg, state: {plate: {from: Delid3.plate}}, bind: {volume_ul: {value: 25.0}}}
      - {id: Lyse, process: rt_10, state: {plate: {from: CTG.plate}}}
      - {id: Read, process: read, state: {plate: {from: Lyse.plate}}, bind: {protocol: {value: CTG_lum}}}
      returns: {plate: {from: Read.plate}}
  main:
    kind: composite
    inputs: {plates: {type: Array<Plate>, phase: data}}
    outputs: {plates: {type: Array<Plate>, phase: data}}
    body:
      nodes:
      - {id: Each, kind: map, process: one, each: {plate: {from: inputs.plates}}}
      returns: {plates: {from: Each.plate}}
entry: main
