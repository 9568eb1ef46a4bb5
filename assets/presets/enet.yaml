version: 1
name: enet
about: "ENet's messages: ordered, joined and decompressed. For Godot and many others."
bit_order: msb
variables:
  # Neither is on the wire. Pin one with --set compression=zlib; enet is the range coder.
  compression: [zlib, zstd, enet, fastlz, lz4, deflate]
  checksum_bytes: [0, 4]
recognize: [[connect, verify_connect], [acknowledged, reliable], [acknowledged, ping]]
types:
  enet_16: {type: uint, bits: 16}
  enet_32: {type: uint, bits: 32}
  enet_data: {type: bytes, size: length}
  enet_terms:
    - {name: peer_number, type: enet_16}
    - {name: sessions, type: bytes, size: 2}
    - {name: mtu, type: enet_32, expect: mtu >= 256 && mtu <= 65536}
    - {name: window, type: enet_32}
    - {name: channels, type: enet_32}
    - {name: bandwidth, type: enet_32, repeat: 2}
    - {name: throttle, type: enet_32, repeat: 3}
    - {name: connection_id, type: enet_32, role: connection}
  enet_commands:
    - name: commands
      until: left == 0
      fields:
        - {name: wants_ack, type: bool}
        - {name: is_unsequenced, type: bool}
        - name: command
          type: uint
          bits: 6
          enum: [none, acknowledge, connect, verify_connect, disconnect, ping, reliable, unreliable,
                 fragment, unsequenced, bandwidth_limit, throttle, unreliable_fragment]
        - {name: channel, type: uint, bits: 8}
        - {name: sequence, type: enet_16} # of the channel's reliable commands
        - name: body
          switch: command
          cases:
            acknowledge:
              - {name: acknowledged, type: enet_16, expect: acknowledged == sequence}
              - {name: its_time, type: enet_16}
            connect:
              - {name: connect, type: enet_terms, expect: "!from_server"}
              - {name: connect_data, type: enet_32}
            verify_connect:
              - {name: verify_connect, type: enet_terms, expect: from_server}
            disconnect:
              - {name: disconnect_data, type: enet_32}
            ping:
              - {name: ping, type: computed, value: 1, expect: channel == 255}
            bandwidth_limit:
              - {name: limits, type: enet_32, repeat: 2}
            throttle:
              - {name: settings, type: enet_32, repeat: 3}
            reliable:
              - {name: length, type: enet_16}
              - {name: reliable, type: enet_data, open: {ordered: {channel: channel, number: sequence, first: 1}}}
            unreliable:
              - {name: number, type: enet_16} # starts again after each reliable command
              - {name: length, type: enet_16}
              - {name: unreliable, type: enet_data, open: {sequenced: {channel: channel, number: sequence << 16 | number, bits: 32}}}
            unsequenced:
              - {name: group, type: enet_16}
              - {name: length, type: enet_16}
              - {name: unsequenced, type: enet_data, open: {once: {number: group}}}
            fragment, unreliable_fragment:
              - {name: start, type: enet_16}
              - {name: length, type: enet_16}
              - {name: count, type: enet_32}
              - {name: index, type: enet_32}
              - {name: total, type: enet_32}
              - {name: offset, type: enet_32}
              - name: fragment
                type: enet_data
                open:
                  ordered: {if: command == "fragment", channel: channel, number: sequence, first: 1}
                  join: {message: [channel, start, (command != "fragment") * (sequence + 1)], index: index, count: count}
                  sequenced: {if: command != "fragment", channel: channel, number: sequence << 16 | start, bits: 32}
fields:
  - {name: timed, type: bool}
  - {name: compressed, type: bool}
  - {name: session, type: uint, bits: 2}
  - {name: peer, type: uint, bits: 12}
  - {name: sent_time, type: enet_16, if: timed}
  - {name: checksum, type: bytes, size: checksum_bytes, if: checksum_bytes}
  - {name: plain, type: enet_commands, if: "!compressed"}
  - {name: packed, type: bytes, size: end, if: compressed, open: {decompress: {method: compression, limit: 4096}, as: enet_commands}}
