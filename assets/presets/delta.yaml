version: 1
name: delta
about: Quantized position and velocity, sent only when they change.
fields:
  - {name: seq, type: uint, bits: 16}
  - {name: count, type: uint, bits: 8}
  - name: entities
    repeat: count
    fields:
      - {name: id, type: uint, bits: 8}
      - {name: changed, type: mask, bits: 4}
      # Far fewer bits than a game would use, so that the error can be seen.
      - {name: x, type: quantized, bits: 5, range: 100, mask_bit: 0, threshold: 4}
      - {name: y, type: quantized, bits: 5, range: 100, mask_bit: 1, threshold: 4}
      - {name: vx, type: quantized, bits: 6, range: 20, exact_zero: true, mask_bit: 2, threshold: 1}
      - {name: vy, type: quantized, bits: 6, range: 20, exact_zero: true, mask_bit: 3, threshold: 1}
