# Every key of version 1 of the schema language. Never edit this file.
version: 1
name: everything
about: Saved with the first release.
bit_order: lsb
pad_to: 8
fields:
  - {name: magic, type: uint, bits: 8, const: 0xb1}
  - {name: number, type: uint, bits: 16, endian: big, role: seq}
  - {name: kind, type: uint, bits: 2, enum: [state, chat], sample: state}
  - {name: level, type: int, min: -3, max: 60}
  - {name: tick, type: varint, dialect: mirror, signed: true}
  - {name: odd, type: computed, value: "tick & 1", enum: {0: even, 1: odd}}
  - name: message
    switch: kind
    cases:
      - value: [state]
        fields:
          - {name: count, type: uint, bits: 8}
          - name: entities
            repeat: count
            fields:
              - {name: id, type: uint, bits: 8}
              - {name: changed, type: mask, bits: 8}
              - {name: x, type: quantized, bits: 8, min: 0, max: 255, mask_bit: 0, threshold: 1, relative: {baseline: number - 1, bits: 4, flag: true}}
              - {name: alive, type: bool, optional: true}
              - {type: align, bits: 8}
              - {name: vx, type: quantized, bits: 8, range: 127, exact_zero: true}
              - {name: a, type: quantized, bits: 8, min: 0, max: 256, rounding: down, arithmetic: float32, divisor: 2^bits}
              - {name: b, type: quantized, min: 0, max: 255, resolution: 1}
              - {name: c, type: fixed, bits: 8, step: 0.5}
              - {name: d, type: fixed, step: 0.25, varint: zigzag}
              - {name: heading, type: angle, bits: 8}
              - {name: e, type: split_decimal}
              - {name: f, type: signed_decimal, wrap: 360}
              - {name: g, type: float, bits: 16, if: "!odd"}
              - {name: rotation, type: quaternion, bits: 10, dialect: unity}
    default:
      - {name: text, type: string, terminator: 0}
  - name: trailer
    size: 4
    fields:
      - {name: tag, type: string, size: 2}
      - {name: rest, type: bytes, size: end}
  - {name: extra, type: uint, bits: 8, repeat: end}
