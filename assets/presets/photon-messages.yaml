version: 1
name: photon-messages
about: "Photon's messages: ordered and joined."
bit_order: msb
recognize: [[acknowledged, reliable], [acknowledged, unreliable]]
types:
  photon_32: {type: uint, bits: 32}
fields:
  - {name: peer, type: uint, bits: 16}
  - {name: flags, type: uint, bits: 8, expect: flags == 0 || flags == 0xcc} # 1 is encrypted, which cannot be read
  - {name: count, type: uint, bits: 8}
  - {name: sent_time, type: photon_32}
  - {name: challenge, type: photon_32, role: connection}
  - {name: crc, type: photon_32, if: flags == 0xcc}
  - name: commands
    repeat: count
    fields:
      - name: command
        type: uint
        bits: 8
        enum: {1: ack, 2: connect, 3: verify_connect, 4: disconnect, 5: ping, 6: reliable, 7: unreliable, 8: fragment, 11: unsequenced}
        expect: command != "connect" || !from_server
      - {name: channel, type: uint, bits: 8}
      - {name: command_flags, type: uint, bits: 8}
      - {name: reserved, type: uint, bits: 8}
      - {name: length, type: photon_32} # includes these 12 bytes of header
      - {name: sequence, type: photon_32} # of the channel's reliable commands
      - name: body
        size: length - 12
        switch: command
        cases:
          ack: [{name: acknowledged, type: photon_32}, {name: its_time, type: photon_32}]
          reliable:
            - {name: reliable, type: bytes, size: end, open: {ordered: {channel: channel, number: sequence, first: 1}}}
          unreliable:
            - {name: number, type: photon_32}
            - {name: unreliable, type: bytes, size: end, open: {sequenced: {channel: channel, number: number}}}
          unsequenced:
            - {name: group, type: photon_32}
            - {name: unsequenced, type: bytes, size: end, open: {once: {number: group}}}
          fragment:
            - {name: start, type: photon_32}
            - {name: parts, type: photon_32}
            - {name: part, type: photon_32}
            - {name: total, type: photon_32}
            - {name: offset, type: photon_32}
            - name: fragment
              type: bytes
              size: end
              open:
                ordered: {channel: channel, number: sequence, first: 1}
                join: {message: [channel, start], index: part, count: parts}
        default: [{name: data, type: bytes, size: end}]
