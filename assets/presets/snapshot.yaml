version: 1
name: snapshot
about: Every entity in every packet, 52 bits each, as Cocos games send them.
fields:
  - name: entities
    repeat: end
    fields:
      - {name: id, type: uint, bits: 8}
      - {name: x, type: quantized, bits: 12, range: 1000}
      - {name: y, type: quantized, bits: 12, range: 1000}
      - {name: vx, type: quantized, bits: 10, range: 20}
      - {name: vy, type: quantized, bits: 10, range: 20}
