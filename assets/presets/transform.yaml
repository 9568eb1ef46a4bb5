version: 1
name: transform
about: A Unity transform behind a mask, so only changed components are sent.
fields:
  - name: entities
    repeat: end
    fields:
      - {name: changed, type: mask, bits: 16} # a set bit means sent
      - {name: x, type: float, bits: 32, mask_bit: 9, threshold: 0.02}
      - {name: y, type: float, bits: 32, mask_bit: 8, threshold: 0.02}
      - {name: z, type: float, bits: 32, mask_bit: 7, threshold: 0.02}
      - {name: qx, type: quantized, bits: 8, range: 1, exact_zero: true, mask_bit: 6, threshold: 0.02}
      - {name: qy, type: quantized, bits: 8, range: 1, exact_zero: true, mask_bit: 5, threshold: 0.02}
      - {name: qz, type: quantized, bits: 8, range: 1, exact_zero: true, mask_bit: 4, threshold: 0.02}
      - {name: qw, type: quantized, bits: 8, range: 1, exact_zero: true, mask_bit: 3, threshold: 0.02}
      - {name: sx, type: fixed, bits: 8, step: 1, mask_bit: 2, threshold: 0.02}
      - {name: sy, type: fixed, bits: 8, step: 1, mask_bit: 1, threshold: 0.02}
      - {name: sz, type: fixed, bits: 8, step: 1, mask_bit: 0, threshold: 0.02}
