interface:
  inputs: {plates: [hotel.s1, hotel.s2, hotel.s3]}
  outputs: {plates: [hotel.s1, hotel.s2, hotel.s3]}
inventories: {levels: {pipettor: {dye: 1600}}}
x-barcodes: {plates: [P1, P2, P3]}
x-values:
  volumes_ul:
  - [20, 40, 60, 80, 100, 120, 140, 160]
  - [160, 140, 120, 100, 80, 60, 40, 20]
  - [90, 90, 90, 90, 90, 90, 90, 90]
activities: []
