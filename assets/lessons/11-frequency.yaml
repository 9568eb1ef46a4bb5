version: 1
title: Codes that follow frequency
source: swarm
settings: {entities: 40}
schema: |
  version: 1
  name: gaps
  fields:
    - {name: count, type: uint, bits: 8}
    - name: entities
      repeat: count
      fields:
        - {name: id, type: uint, bits: 8}
        - {name: x, type: quantized, bits: 8, range: 110}
        - {name: y, type: quantized, bits: 8, range: 110}
pages:
  - text: >
      A field of fixed width spends the same on every value, however often it comes.
      A prefix code does not. Say that a player is idle 8 times in 10, and otherwise
      walks or jumps. Send idle as 0, walk as 10 and jump as 11. No code begins
      another, so the reader always knows where one ends.
    challenge: How many bits does that take for ten states, eight of them idle?
    check: [answer == 12]
    hint: Eight codes of one bit, and two of two.
    solution:
      answer: 12
      text: 12 bits, where a field of 2 bits takes 20. The rarer a value, the longer its code can be.

  - set: ['id.classes={"0": previous 2..9, "10": whole}']
    select: id
    text: >
      The key classes gives a field such a code. Here an id can go as its gap from the id
      before it: the prefix 0, then three bits for a gap of 2 to 9. Any other id goes whole, after
      the prefix 10. But in this packet nearly every gap is 1, so the table misses, and an entity
      takes {entity_bits} bits.
    highlight: [packet]
    challenge: Press F2, and give the commonest gap a class of its own. Get an entity under 18 bits.
    check: [entity_bits < 18]
    keep: [entities >= 40, x.bits >= 8, y.bits >= 8]
    hint: 'Write "0": previous 1. A class of one number needs no bits after its prefix.'
    solution:
      set: ['id.classes={"0": previous 1, "10": previous 2..9, "11": whole}']
      text: An id now takes one bit, and an entity {entity_bits}. Any id can still be sent, since the last class is whole.

  - text: >
      A table is only as good as its guess of what is common, so count first. The search can do
      that: it watches what each field sends, gives the commonest sizes the shortest
      prefixes, and lists what each change saved. Now this layout takes {kbps} kbit/s.
    challenge: On the Tune tab, find a redesign with a max error of 0.7, and apply it. Get under 15 kbit/s.
    check: [kbps < 15, error <= 0.7]
    keep: [entities >= 40, rate >= 20]
    hint: Choose “a redesign” under find, press Search and then Apply. Press F2 to read the tables.
    solution:
      set:
        - 'count.before={name: seq, type: uint, bits: 16}'
        - 'id.classes={"0": previous 1, "1": whole}'
        - 'x.relative={baseline: seq - 1}'
        - 'x.classes={"0": baseline 0, "10": baseline -2..1, "11": whole}'
        - 'y.relative={baseline: seq - 1}'
        - 'y.classes={"0": baseline 0, "10": baseline -2..1, "11": whole}'
      text: "{kbps} kbit/s. Motion that the tables did not expect costs more bits, and never more error."
