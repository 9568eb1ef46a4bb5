about: Size classes with every base, and angles and rotations in steps.
fields:
  - {name: seq, type: uint, bits: 6}
  - {name: baseline_age, type: uint, bits: 2}
  - {name: count, type: uint, bits: 3, classes: {"0": 2..3, "100": 6..9, "11": whole}}
  - name: entities
    repeat: count
    fields:
      - {name: id, type: uint, bits: 2, classes: {"0": previous 1, "10": previous -2..-1, "11": whole}}
      - {name: changed, type: mask, bits: 2, classes: {"1": 3, "0": whole}}
      - {name: x, type: quantized, range: 40, resolution: 0.08, relative: {baseline: seq - baseline_age},
         classes: {"000": prediction -2..1, "001": baseline -32..31, "010": previous -2000..2095, "011": prediction -256..255, "1": whole}}
      - {name: far, type: int, bits: 32, mask_bit: 0, relative: {baseline: seq - baseline_age},
         classes: {"00": prediction -2147483648..2147483647, "01": 0..15, "1": whole}}
      - {name: heading, type: angle, steps: 251, mask_bit: 1, relative: {baseline: seq - baseline_age}, classes: {"0": prediction -8..7, "1": whole}}
      - {name: rotation, type: quaternion, steps: 30, relative: {baseline: seq - baseline_age},
         classes: {"000": prediction -8..7, "001": baseline -16..15, "01": previous -4..3, "1": whole}}
      - {name: aim, type: quaternion, bits: 16, optional: true, classes: {"0": previous -32768..32767, "1": whole}}
      - {name: turn, type: quaternion, bits: 5, optional: true, relative: {baseline: seq - baseline_age, bits: 4, flag: true}}
  - {name: fine, type: quaternion, steps: 1000000}
