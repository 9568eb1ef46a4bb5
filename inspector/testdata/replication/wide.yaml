version: 1
about: A short seq that wraps, a baseline by its number, and ticks that are split.
bit_order: msb
fields:
  - {name: magic, type: uint, bits: 4, const: 9}
  - {name: tag, type: string, size: 4, terminator: 0, sample: ab}
  - {name: seq, type: uint, bits: 8}
  - {name: base, type: uint, bits: 8}
  - {name: count, type: uint, min: 1, max: 60}
  - name: entities
    repeat: count
    fields:
      - {name: id, type: int, bits: 9}
      - {name: changed, type: mask, bits: 6}
      - {name: removed, type: bool, mask_bit: 5}
      - {name: x, type: fixed, bits: 16, step: 0.01, mask_bit: 0, threshold: 0.3, relative: {baseline: base, bits: 7, flag: true}}
      - {name: y, type: int, bits: 7, mask_bit: 0, relative: {baseline: base, bits: 3, flag: true}}
      - {name: z, type: float, bits: 64, mask_bit: 1, threshold: 0.5}
      - {name: heading, type: quantized, bits: 8, range: 180, mask_bit: 2, threshold: 4}
      - {name: rotation, type: quaternion, bits: 12, dialect: unity, mask_bit: 3, threshold: 6}
      - {name: health, type: varint, mask_bit: 4}
      - {name: name, type: string, terminator: 0, optional: true, sample: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
      - {name: alive, type: computed, value: health > 20}
      - {name: vx, type: split_decimal, if: alive, optional: true}
