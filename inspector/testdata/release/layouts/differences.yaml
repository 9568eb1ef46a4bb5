about: Differences of every size, by id and by place, and a whole snapshot as their baseline.
fields:
  - {name: seq, type: uint, bits: 5}
  - {name: baseline_age, type: uint, bits: 2}
  - {name: full, type: bool}
  - {name: clock, type: varint, relative: {baseline: seq - baseline_age, bits: 62, flag: true}}
  - name: body
    switch: full
    cases:
      - value: 1
        fields:
          - name: entities
            repeat: 3
            fields: [{name: id, type: uint, bits: 60}, {name: x, type: int, bits: 8}]
      - value: 0
        fields:
          - name: entities
            repeat: 2
            fields: [{name: id, type: uint, bits: 2}, {name: x, type: int, bits: 8, relative: {baseline: seq - baseline_age, bits: 8}}]
  - name: doors
    repeat: 2
    fields:
      - {name: swing, type: angle, bits: 6, optional: true, relative: {baseline: seq - 1, bits: 60, flag: true}}
      - {name: health, type: uint, min: 0, max: 120, relative: {baseline: seq - baseline_age, bits: 5, flag: true}}
      - {name: odometer, type: uint, bits: 52, relative: {baseline: seq - baseline_age, bits: 52, flag: true}}
