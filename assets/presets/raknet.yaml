version: 1
name: raknet
about: RakNet's offline messages, acknowledgements and frame sets.
bit_order: msb
fields:
  - {name: connected, type: bool}
  - name: offline
    if: "!connected"
    fields:
      - name: offline_id
        type: uint
        bits: 7
        enum:
          0x01: unconnected_ping
          0x05: open_connection_request_1
          0x06: open_connection_reply_1
          0x07: open_connection_request_2
          0x08: open_connection_reply_2
          0x1c: unconnected_pong
      - {name: offline_data, type: bytes, size: end}
  - name: flags
    if: connected
    fields:
      - {name: ack, type: bool}
      - {name: nak, type: bool} # in an ack, this bit announces arrival_rate instead
      - {name: packet_pair, type: bool}
      - {name: continuous_send, type: bool}
      - {name: needs_b_and_as, type: bool}
      - {name: spare, type: uint, bits: 2}
  # The frame sets that arrived (ack) or went missing (nak), as runs of their seq.
  - name: receipt
    if: ack || nak
    fields:
      - {name: arrival_rate, type: float, if: ack && nak}
      - {name: range_count, type: uint, bits: 16}
      - name: ranges
        repeat: range_count
        fields:
          - {name: single, type: bool, bits: 8}
          - {name: first, type: uint, bits: 24, endian: little}
          - {name: last, type: uint, bits: 24, endian: little, if: "!single"}
  - name: frame_set
    if: connected && !ack && !nak
    fields:
      - {name: seq, type: uint, bits: 24, endian: little}
      - name: frames
        repeat: end
        fields:
          - name: reliability
            type: uint
            bits: 3
            enum:
              - unreliable
              - unreliable_sequenced
              - reliable
              - reliable_ordered
              - reliable_sequenced
              - unreliable_with_receipt
              - reliable_with_receipt
              - reliable_ordered_with_receipt
          - {name: split, type: bool}
          - {name: pad, type: uint, bits: 4}
          - {name: length_bits, type: uint, bits: 16}
          - {name: reliable_number, type: uint, bits: 24, endian: little, if: reliability >= 2 && reliability != 5}
          - {name: sequence_index, type: uint, bits: 24, endian: little, if: reliability == 1 || reliability == 4}
          - name: order
            if: reliability == 1 || reliability == 3 || reliability == 4 || reliability == 7
            fields:
              - {name: order_index, type: uint, bits: 24, endian: little}
              - {name: order_channel, type: uint, bits: 8}
          - name: fragment
            if: split
            fields:
              - {name: split_count, type: uint, bits: 32}
              - {name: split_id, type: uint, bits: 16}
              - {name: split_index, type: uint, bits: 32}
          - name: body
            size: (length_bits + 7) / 8
            fields:
              # Of a split message, only the first part starts with the id.
              - name: message_id
                type: uint
                bits: 8
                if: length_bits > 0 && split_index == 0
                enum:
                  0x00: connected_ping
                  0x03: connected_pong
                  0x09: connection_request
                  0x10: connection_request_accepted
                  0x13: new_incoming_connection
                  0x15: disconnection_notification
              - {name: data, type: bytes, size: end}
