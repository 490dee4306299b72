# One arm serves a lid station, a dispenser and a reader. Plates cool and lyse in the hotel.
time: {unit: second}
devices:
- {id: incubator, x-bays: 24}
- {id: hotel, x-bays: 24}
- {id: lid, spots: [nest]}
- {id: dispenser, spots: [stage]}
- {id: reader, spots: [stage]}
transporters:
- {id: arm}
x-routes:
- {transporter: arm, between: [incubator, hotel], duration: 40}
- {transporter: arm, between: [hotel, lid], duration: 23}
- {transporter: arm, between: [lid, dispenser], duration: 19}
- {transporter: arm, between: [dispenser, hotel], duration: 19}
- {transporter: arm, between: [hotel, reader], duration: 23}
processes:
  cool:
    modes: [&rest {devices: [hotel], device_access: false, duration: 30m, input_spots: {plate: hotel.*}, output_spots: {plate: hotel.*}}]
  delid:
    modes: [{devices: [lid], duration: 10, input_spots: {plate: lid.nest}, output_spots: {plate: lid.nest}}]
  add_reagent:
    modes: [{devices: [dispenser], duration: 45, input_spots: {plate: dispenser.stage}, output_spots: {plate: dispenser.stage}}]
  lyse:
    modes: [{<<: *rest, duration: 9m}]
  read:
    modes: [{devices: [reader], duration: 150, input_spots: {plate: reader.stage}, output_spots: {plate: reader.stage}}]
