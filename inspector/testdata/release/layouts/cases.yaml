about: Switches within switches, and names that two cases share.
fields:
  - {name: kind, type: uint, bits: 2, enum: [a, b, c]}
  - {name: long, type: varint, dialect: zigzag}
  - name: body
    switch: kind
    cases:
      - value: a
        fields:
          - {name: x, type: uint, bits: 4, if: kind != 1}
          - {name: again, switch: kind, cases: [{value: 1, fields: []}, {value: 0, fields: [{name: y, type: bool}]}]}
      - value: [b, c]
        fields:
          - {name: x, type: angle, bits: 7}
          - {name: by_long, switch: long & 1, cases: [{value: 0, fields: [{name: z, type: bool}]}], default: [{name: z, type: int, bits: 3}]}
  - {name: fixed_choice, switch: 1 + 1, cases: [{value: 2, fields: [{name: w, type: bool}]}, {value: 3, fields: []}]}
  - {name: huge, type: uint, bits: 40}
  - {name: nothing, repeat: huge + 0, fields: [{name: never, type: bool, if: "false"}]}
