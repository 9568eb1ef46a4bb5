version: 1
about: A first layout, for tune to redesign.
fields:
  - {name: seq, type: uint, bits: 16}
  - {name: count, type: uint, bits: 10}
  - name: entities
    repeat: count
    fields:
      - {name: id, type: uint, bits: 10}
      - {name: changed, type: mask, bits: 4}
      - {name: x, type: quantized, bits: 16, range: 64, mask_bit: 0}
      - {name: y, type: quantized, bits: 16, range: 64, mask_bit: 1}
      - {name: heading, type: angle, bits: 10, mask_bit: 2}
      - {name: rotation, type: quaternion, mask_bit: 3}
