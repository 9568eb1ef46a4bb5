about: Each way of telling that a value must be sent again.
fields:
  - name: entities
    repeat: 2
    fields:
      - {name: changed, type: mask, bits: 2}
      - {name: a, type: uint, bits: 8, mask_bit: 0, threshold: 3}
      - {name: b, type: bytes, size: 1, mask_bit: 0}
      - {name: coarse, type: fixed, bits: 8, step: 10, mask_bit: 1}
      - {name: rotation, type: quaternion, dialect: unity, optional: true, threshold: 10}
      - {name: tags, type: uint, bits: 4, repeat: 2, optional: true}
