about: A rotation as three components, with a threshold in degrees.
fields:
  - name: entities
    repeat: 2
    fields:
      - {name: qx, type: quantized, bits: 8, range: 1, exact_zero: true, optional: true, threshold: 8}
      - {name: qy, type: quantized, bits: 8, range: 1, exact_zero: true, optional: true, threshold: 8}
      - {name: qz, type: quantized, bits: 8, range: 1, exact_zero: true, optional: true, threshold: 8}
