interface:
  inputs: {plates: [hotel.s1, hotel.s2]}
  outputs: {plates: [hotel.s1, hotel.s2]}
x-barcodes: {plates: [P1, P2]}
x-values: {volumes_ul: [50, 125]}
activities: []
