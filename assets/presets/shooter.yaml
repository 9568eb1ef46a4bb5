version: 1
name: shooter
about: A hand-written protocol, with message types, acks, presence bits and deltas.
fields:
  - {name: kind, type: uint, bits: 2, enum: [snapshot, input, chat, goodbye], sample: snapshot}
  - {name: seq, type: uint, bits: 16}
  # The newest packet heard from the other side, and the 32 before it.
  - {name: ack, type: uint, bits: 16, sample: 0}
  - {name: ack_bits, type: uint, bits: 32, sample: 0xffffffff}
  - name: message
    switch: kind
    cases:
      - value: snapshot
        fields:
          # How many packets back the baseline is; 0 means that there is none.
          - {name: baseline_age, type: uint, bits: 8}
          - {name: count, type: uint, bits: 7}
          - name: entities
            repeat: count
            fields:
              - {name: id, type: uint, bits: 10}
              - {name: removed, type: bool}
              - name: state
                if: "!removed"
                fields:
                  - name: position
                    optional: true
                    threshold: 0.05
                    fields:
                      - {name: x, type: quantized, bits: 13, range: 128, relative: {baseline: seq - baseline_age, bits: 8, flag: true}}
                      - {name: y, type: quantized, bits: 13, range: 128, relative: {baseline: seq - baseline_age, bits: 8, flag: true}}
                      - {name: z, type: quantized, bits: 13, range: 128, relative: {baseline: seq - baseline_age, bits: 8, flag: true}}
                  - {name: heading, type: angle, bits: 8, optional: true, threshold: 2}
                  - {name: health, type: uint, min: 0, max: 100, optional: true, sample: 100}
                  - {name: animation, type: uint, bits: 2, enum: [idle, walk, run, jump], optional: true, sample: idle}
                  # Sent once. It starts at whatever bit comes next.
                  - {name: name, type: string, terminator: 0, optional: true, sample: bot}
      - value: input
        fields:
          - {name: buttons, type: uint, bits: 6}
          - {name: aim, type: angle, bits: 12}
      - value: chat
        fields:
          - {name: length, type: uint, bits: 7}
          - {name: text, type: string, size: length}
      - value: goodbye
        fields: []
