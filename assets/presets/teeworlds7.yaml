version: 1
name: teeworlds7
about: Teeworlds 0.7 packets and chunks. Huffman-coded ones are read up to the header.
bit_order: msb
fields:
  - {name: reserved, type: uint, bits: 2}
  - {name: connless, type: bool}
  - {name: compression, type: bool}
  - {name: resend, type: bool}
  - {name: control, type: bool}
  - {name: connless_version, type: uint, bits: 2, if: connless}
  - {name: ack, type: uint, bits: 10, if: "!connless"}
  - {name: num_chunks, type: uint, bits: 8, if: "!connless"}
  - {name: token, type: uint, bits: 32}
  - name: connectionless
    if: connless
    fields:
      - {name: response_token, type: uint, bits: 32}
      - {name: connless_data, type: bytes, size: end}
  - {name: huffman, type: bytes, size: end, if: compression && !connless}
  - name: control_message
    if: control && !compression && !connless
    fields:
      - {name: control_id, type: uint, bits: 8, enum: {0: keep_alive, 1: connect, 2: accept, 4: close, 5: token}}
      - {name: control_data, type: bytes, size: end}
  - name: chunks
    if: "!control && !compression && !connless"
    repeat: num_chunks
    fields:
      - {name: chunk_resend, type: bool}
      - {name: vital, type: bool}
      # The size and the sequence number each come in two pieces.
      - {name: size_hi, type: uint, bits: 6}
      - {name: seq_hi, type: uint, bits: 2}
      - {name: size_lo, type: uint, bits: 6}
      - {name: seq_lo, type: uint, bits: 8, if: vital}
      - {name: size, type: computed, value: size_hi << 6 | size_lo}
      # It counts vital chunks, not packets.
      - {name: seq, type: computed, value: seq_hi << 8 | seq_lo, if: vital, role: none}
      - name: body
        if: size > 0
        size: size
        fields:
          - {name: tag, type: varint, dialect: teeworlds}
          - {name: system, type: computed, value: tag & 1}
          - {name: message_id, type: computed, value: tag >> 1}
          - name: snapshot
            if: system && message_id >= 6 && message_id <= 8
            fields:
              - {name: form, type: computed, value: message_id, enum: {6: part, 7: empty, 8: whole}}
              - {name: tick, type: varint, dialect: teeworlds}
              - {name: delta_tick, type: varint, dialect: teeworlds}
          - {name: data, type: bytes, size: end}
