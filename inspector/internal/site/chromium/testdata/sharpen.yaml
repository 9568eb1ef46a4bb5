version: 1
title: Sharpen x
source: crawl
schema: |
  version: 1
  name: position
  fields:
    - name: entities
      repeat: end
      fields:
        - {name: id, type: uint, bits: 8}
        - {name: x, type: quantized, bits: 4, range: 100}
        - {name: y, type: quantized, bits: 4, range: 100}
pages:
  - text: x has {x.bits} bits.
    highlight: [x.bits]
    challenge: Drag the bits slider to the right.
    check: [x.bits >= 12, error < 0.1]
    solution:
      set: [x.bits=12, y.bits=12]
      text: That is sharp.
