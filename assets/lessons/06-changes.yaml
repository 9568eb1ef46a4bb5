version: 1
title: Send only what changed
class: true
pages:
  - values:
      - '{"entities": [{"x": 12.5, "y": 3, "z": -40, "qx": 0, "qy": 0.6, "qz": 0, "qw": 0.8, "sx": 1, "sy": 1, "sz": 1}]}'
      - '{"entities": [{"sy": 2}]}'
    schema: transform
    stage: steps
    text: >
      A whole transform is 21 bytes: three 4-byte floats of position, four bytes
      of rotation, three of scale, and first a 2-byte mask. The mask has a bit
      for each field, and a field follows only if its bit is set. Press “Next field”
      to walk through it.
    facts: [bytes == 21]
    highlight: [Next field]
    challenge: Next, only the scale in y changes. How many bytes is that packet?
    check: [answer == 3]
    hint: The mask is always there. After it comes one field of scale.
    solution:
      answer: 3
      packet: 2
      text: Two bytes of mask and one of scale. From 21 bytes to 3, and the client keeps the rest as it was.
      facts: [bytes == 3]

  - source: stop-and-go
    schema: snapshot
    text: >
      Most of these entities are at rest, yet each packet repeats all of their
      fields, at {kbps} kbit/s. One presence bit before a field does the job of a
      mask, and an entity with nothing to say is left out altogether.
    highlight: [x.optional, vx.optional]
    challenge: Get under 12 kbit/s with no more error than now.
    check: [kbps < 12, error < 0.36]
    keep: [rate >= 20, entities >= 30]
    hint: Tick “send only on change” for both the position and the velocity.
    solution:
      set: [x.optional=true, y.optional=true, vx.optional=true, vy.optional=true]
      text: "{kbps} kbit/s, and the client sees exactly what it saw before."

  - source: swarm
    schema: delta
    set: [x.bits=10, y.bits=10, x.range=120, y.range=120, x.threshold=0, y.threshold=0]
    text: >
      Now everything moves. A threshold says how much change is worth sending: a
      value goes out only once it is that far from what the client holds. In the
      loupe, nothing is sent while the ring stays in the box. You pay in error.
    highlight: [x.threshold]
    challenge: Get under 25 kbit/s with the error below 2.
    check: [kbps < 25, error < 2]
    keep: [rate >= 20, entities >= 60]
    hint: Both axes can be off by the threshold at once, so the error reaches about 1.4 times it.
    solution:
      set: [x.threshold=1.3, y.threshold=1.3]
      text: "{kbps} kbit/s for an error of {error}. The Tune tab searches this trade for you."
