version: 1
name: sample-quaternion
about: Position, and a rotation in four bytes.
fields:
  - {name: seq, type: uint, bits: 16}
  - {name: count, type: uint, bits: 8}
  - name: entities
    repeat: count
    fields:
      - {name: id, type: uint, bits: 8}
      - {name: x, type: quantized, bits: 16, range: 100}
      - {name: y, type: quantized, bits: 16, range: 100}
      - {name: qx, type: quantized, bits: 8, range: 1, exact_zero: true}
      - {name: qy, type: quantized, bits: 8, range: 1, exact_zero: true}
      - {name: qz, type: quantized, bits: 8, range: 1, exact_zero: true}
      - {name: qw, type: quantized, bits: 8, range: 1, exact_zero: true}
