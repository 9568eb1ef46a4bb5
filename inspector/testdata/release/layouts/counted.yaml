about: A sequence number that never wraps.
fields:
  - {name: seq, type: varint}
  - {name: baseline_age, type: uint, bits: 2}
  - {name: size, type: uint, bits: 2}
  - name: body
    size: size
    fields: [{name: x, type: quantized, bits: 7, range: 9, relative: {baseline: seq - baseline_age, bits: 6, flag: true}}]
