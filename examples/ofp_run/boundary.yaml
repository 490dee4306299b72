# Where the plate of ../two_steps starts and ends, in ofplang-run's form.
boundary:
  inputs: {plate: {spot: hotel.s1}}
  outputs: {plate: {spot: hotel.s1}}
