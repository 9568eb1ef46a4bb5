version: 1
name: raknet-messages
about: "RakNet's messages: ordered and joined."
bit_order: msb
recognize: [[frames, ranges], [frames, magic]]
types:
  raknet_24: {type: uint, bits: 24, endian: little}
fields:
  - {name: connected, type: bool}
  - name: offline
    if: "!connected"
    fields:
      - {name: offline_id, type: uint, bits: 7, expect: offline_id != 5 || !from_server}
      - {name: magic, type: uint, bits: 64, const: 0x00ffff00fefefefe, if: offline_id >= 5 && offline_id <= 8}
      - {name: offline_data, type: bytes, size: end}
  - {name: flags, type: uint, bits: 7, if: connected} # 0x40 is an ack; 0x20 its arrival rate, or else a nak
  - name: receipt
    if: flags & 0x60
    fields:
      - {name: arrival_rate, type: float, if: flags & 0x60 == 0x60}
      - {name: range_count, type: uint, bits: 16}
      - name: ranges
        repeat: range_count
        fields:
          - {name: single, type: bool, bits: 8}
          - {name: first, type: raknet_24}
          - {name: last, type: raknet_24, if: "!single"}
  - {name: number, type: raknet_24, if: connected && !(flags & 0x60)}
  - name: frame_set
    type: bytes
    size: end
    if: connected && !(flags & 0x60)
    open:
      once: {channel: 0, number: number}
      as:
        - name: frames
          until: left == 0
          fields:
            - name: reliability
              type: uint
              bits: 3
              enum: [unreliable, unreliable_sequenced, reliable, reliable_ordered, reliable_sequenced,
                     unreliable_with_receipt, reliable_with_receipt, reliable_ordered_with_receipt]
            - {name: split, type: bool}
            - {name: pad, type: uint, bits: 4}
            - {name: length_bits, type: uint, bits: 16}
            - {name: reliable, type: computed, value: reliability >= 2 && reliability != 5}
            - {name: sequenced, type: computed, value: reliability == 1 || reliability == 4}
            - {name: ordered, type: computed, value: reliability == 3 || reliability == 7}
            - {name: reliable_number, type: raknet_24, if: reliable}
            - {name: sequence_index, type: raknet_24, if: sequenced}
            - {name: order_index, type: raknet_24, if: sequenced || ordered}
            - {name: channel, type: uint, bits: 8, if: sequenced || ordered}
            - {name: split_count, type: uint, bits: 32, if: split}
            - {name: split_id, type: uint, bits: 16, if: split}
            - {name: split_index, type: uint, bits: 32, if: split}
            - name: message
              type: bytes
              size: (length_bits + 7) / 8
              open:
                once: {if: reliable, channel: 1, number: reliable_number}
                join: {message: split_id, index: split_index, count: split_count}
                ordered: {if: ordered, channel: channel, number: order_index}
                sequenced: {if: sequenced, channel: channel, number: order_index << 24 | sequence_index, bits: 48}
