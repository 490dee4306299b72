# Each of twelve plates is read ten minutes after its reagent, give or take half a minute.
interface:
  inputs: {plates: incubator.s1..s12}
  outputs: {plates: hotel.s1..s12}
x-gaps: [{from: Each/*/AddReagent, to: Each/*/Read, min: 9m30s, max: 10m30s}]
activities: []
