version: 1
name: sample
about: The position of every player, as the client reads it.
fields:
  - {name: seq, type: uint, bits: 16}
  - {name: count, type: uint, bits: 8}
  - name: entities
    repeat: count
    fields:
      - {name: id, type: uint, bits: 5}
      - {name: x, type: quantized, bits: 12, range: 100}
      - {name: y, type: quantized, bits: 12, range: 100}
