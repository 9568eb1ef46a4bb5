version: 1
name: sample-mask
about: Coordinates behind a mask, so only those that changed are sent.
fields:
  - {name: seq, type: uint, bits: 16}
  - {name: count, type: uint, bits: 8}
  - name: entities
    repeat: count
    fields:
      - {name: id, type: uint, bits: 8}
      - {name: changed, type: mask, bits: 16}
      - {name: x, type: float, bits: 32, mask_bit: 9} # 0x200
      - {name: y, type: float, bits: 32, mask_bit: 8} # 0x100
