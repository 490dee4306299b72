# A liquid handler with a gripper, and a plate reader on its deck. The trough holds dye for two plates, in uL.
time: {unit: second}
x-timeout: 6000
devices:
- {id: hotel, spots: [s1, s2, s3]}
- {id: pipettor, spots: [site], resources: {dye: {capacity: 1600}}}
- {id: reader, spots: [tray]}
transporters: [{id: gripper}]
replenishers: [{id: pump}]
replenishments: [{replenisher: pump, device: pipettor, duration: 20}]
x-routes: [{transporter: gripper, between: [hotel, pipettor, reader], duration: 15}]
processes:
  add_dye:
    modes:
    - devices: [pipettor]
      duration: 40
      input_spots: {plate: pipettor.site}
      output_spots: {plate: pipettor.site}
      consumption: {pipettor.dye: 720}
  read:
    modes:
    - {devices: [reader], duration: 30, input_spots: {plate: reader.tray}, output_spots: {plate: reader.tray}}
