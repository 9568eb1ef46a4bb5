version: 1
about: A rotation as four components, a varint id, and records to the end of the packet.
fields:
  - {name: seq, type: varint}
  - name: entities
    repeat: end
    fields:
      - {name: id, type: varint, signed: true}
      - {name: removed, type: bool}
      - name: position
        if: "!removed"
        optional: true
        threshold: 0.2
        fields: [{name: x, type: float, bits: 16}, {name: y, type: quantized, range: 30, resolution: 0.1, rounding: down}]
      - {name: qx, type: quantized, bits: 8, range: 1, exact_zero: true, optional: true, threshold: 8}
      - {name: qy, type: quantized, bits: 8, range: 1, exact_zero: true, optional: true, threshold: 8}
      - {name: qz, type: quantized, bits: 8, range: 1, exact_zero: true, optional: true, threshold: 8}
      - {name: qw, type: quantized, bits: 8, range: 1, exact_zero: true, optional: true, threshold: 8}
