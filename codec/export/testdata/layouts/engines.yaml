about: Named types, lists that end themselves, widths from the packet, and engines' roundings.
variables: {form: new}
types:
  vec2: [{name: x, type: fixed, bits: 12, step: 0.1, rounding: even, arithmetic: float32}, {name: y, type: fixed, bits: 9, step: 0.25, rounding: zero}]
fields:
  - {name: at, type: vec2}
  - {name: old, type: bool, if: form == "old"}
  - {name: to, type: vec2}
  - {name: height, type: fixed, bits: 10, step: 0.5, signed: false, rounding: down}
  - {name: mass, type: fixed, bits: 64, step: 0.125, signed: false}
  - {name: axis, type: fixed, step: 0.01, varint: mirror, arithmetic: float32, rounding: even}
  - {name: yaw, type: angle, bits: 11, unit: radians}
  - {name: width, type: uint, bits: 6, expect: width != 5}
  - {name: wide, type: uint, bits: width + 2}
  - {name: huge, type: int, bits: width}
  - {name: codes, type: uint, bits: 2, until: codes == 0}
  - {name: commands, until: last, fields: [{name: last, type: bool}, {name: what, type: uint, bits: 4}]}
  - {name: body, size: 6, fields: [{name: marked, type: uint, bits: 8, if: peek > 100}, {name: rest, type: uint, bits: 8, until: left == 0}]}
  - {name: inner, type: bytes, size: 2, open: true}
