version: 1
name: netquake-datagrams
about: The messages of Quake's own transport, ordered and joined.
bit_order: msb
recognize: [unreliable, reliable]
fields:
  - {name: kind, type: uint, bits: 16, enum: {0x01: part, 0x09: last_part, 0x02: ack, 0x10: unreliable, 0x8000: control}}
  - {name: length, type: uint, bits: 16, expect: length == left + 4}
  - {name: sequence, type: uint, bits: 32, if: kind != "control"}
  - name: body
    switch: kind
    cases:
      ack: []
      unreliable:
        - {name: unreliable, type: bytes, size: end, open: {sequenced: {number: sequence}}}
      part, last_part:
        - {name: reliable, type: bytes, size: end, open: {ordered: {number: sequence}, join: {last: kind == "last_part"}}}
      control:
        - {name: command, type: uint, bits: 8, enum: {1: connect, 0x81: accept, 0x82: refuse}, expect: from_server == command >> 7}
        - {name: detail, type: bytes, size: end}
