time: {unit: second}
x-timeout: 6000
devices:
- {id: hotel, spots: [s1, s2]}
- {id: dispenser, spots: [stage]}
- {id: reader, spots: [tray]}
transporters: [{id: arm}]
x-routes: [{transporter: arm, between: [hotel, dispenser, reader], duration: 15}]
processes:
  dispense:
    modes:
    - {devices: [dispenser], duration: 20, input_spots: {plate: dispenser.stage}, output_spots: {plate: dispenser.stage}}
  read:
    modes:
    - {devices: [reader], duration: 60, input_spots: {plate: reader.tray}, output_spots: {plate: reader.tray}}
