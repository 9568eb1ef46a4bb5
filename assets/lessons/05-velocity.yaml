version: 1
title: Velocity in four bytes
source: orbits
schema: velocity-split
stage: overlay
pages:
  - values: ['{"entities": [{"vx": 3.25, "vy": -1.1}]}']
    stage: steps
    predict: true
    text: >
      Browser games once sent a number as two bytes: the whole part, rounded down,
      then the hundredths above it. Two floats become four bytes in place of eight.
      Rounding down matters for negatives: −1.1 is −2 plus 90 hundredths, and
      −2 as a byte is fe.
    facts: [bytes == 4]
    highlight: [guess bytes]
    challenge: Type the four bytes for vx = 3.25 and vy = −1.1.
    check: [guessed_bytes == 1]
    hint: The bytes are 3, 25, −2 and 90. In hex, 25 is 19 and 90 is 5a.
    solution:
      bytes: 03 19 fe 5a
      text: Easy to read in a hex dump, but the second byte uses only 101 of its 256 values.

  - settings: {rate: 2}
    text: >
      No position is sent, so the client adds up velocities. Every small error stays
      for ever, and the discs drift from the rings. Most of it is not rounding:
      between packets the client goes straight while the entity turns.
    highlight: [rate]
    challenge: Bring the drift under 1.
    check: [shown < 1]
    hint: Send more often, so that the client goes straight for less long.
    solution:
      settings: {rate: 60}
      text: At {rate} packets a second it drifts by at most {shown}. It is never 0, which is why games also send positions now and then.

  - schema: velocity-polar
    text: >
      The same four bytes can hold a speed and a heading. A byte cannot count to 360,
      so the heading runs from −180 to 180, with its sign in a spare bit. If the
      client already knows how fast each entity goes, half of this is waste.
    facts: [entity_bits == 32]
    highlight: [schema]
    challenge: Find the schema that needs only 16 bits an entity.
    check: [entity_bits == 16]
    hint: Its name begins with velocity.
    solution:
      preset: velocity-heading
      text: The cheapest field is the one that the other end can do without.
