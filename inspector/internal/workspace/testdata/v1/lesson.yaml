# Every key of version 1 of the lesson format. Never edit this file.
version: 1
title: Saved with the first release
class: true
source: swarm
schema: snapshot
set: [vx.bits=9]
settings: {entities: 20, duration: 2s}
stage: overlay
select: y
pages:
  - text: With {x.bits} bits the step is {x.step}, at {kbps} kbit/s.
    pause: 1s
    highlight: [x.bits]
    facts: [vx.bits == 9]
    challenge: Get under 22 kbit/s with the error below 1.
    check: [kbps < 22, error < 1]
    keep: [entities >= 20]
    hint: Fit the range first.
    solution:
      preset: snapshot
      set: [x.range=110, y.range=110, x.bits=8, y.bits=8]
      settings: {rate: 19}
      text: Done.
      facts: [x.step ~ 0.863]
  - text: Two packets.
    values: ['{"a": 1}', '{"a": 5}']
    schema: "fields: [{name: a, type: uint, bits: 8}, {name: y, type: bool, const: false}]"
    stage: steps
    predict: true
    challenge: Predict the second.
    check: [guessed_codes == 1, guessed_bytes == 1, answer == 5]
    hint: It is 5.
    solution: {packet: 2, answer: 5, codes: [5], bytes: 05 00, text: Done.}
