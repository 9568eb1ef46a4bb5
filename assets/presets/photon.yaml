version: 1
name: photon
about: Photon's UDP header and its counted commands.
bit_order: msb
fields:
  - {name: peer, type: uint, bits: 16}
  - {name: flags, type: uint, bits: 8}
  - {name: count, type: uint, bits: 8}
  - {name: sent_time, type: uint, bits: 32}
  - {name: challenge, type: uint, bits: 32}
  - {name: crc, type: uint, bits: 32, if: flags == 0xcc}
  - name: commands
    repeat: count
    fields:
      - name: command
        type: uint
        bits: 8
        enum: {1: ack, 2: connect, 3: verify_connect, 4: disconnect, 5: ping, 6: reliable, 7: unreliable, 8: fragment}
      - {name: channel, type: uint, bits: 8}
      - {name: command_flags, type: uint, bits: 8}
      - {name: reserved, type: uint, bits: 8}
      - {name: length, type: uint, bits: 32} # includes these 12 bytes of header
      - {name: sequence, type: uint, bits: 32} # counts a channel's commands, not packets
      - {name: body, type: bytes, size: length - 12}
