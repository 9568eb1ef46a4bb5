version: 1
name: rtp
about: The RTP header, with its contributing sources and extension.
bit_order: msb
fields:
  - {name: version, type: uint, bits: 2, const: 2}
  - {name: padding, type: bool} # if set, the payload's last byte says how many to drop
  - {name: extension, type: bool}
  - {name: csrc_count, type: uint, bits: 4}
  - {name: marker, type: bool}
  - {name: payload_type, type: uint, bits: 7, enum: {0: pcmu, 3: gsm, 8: pcma, 9: g722, 18: g729, 26: jpeg, 31: h261, 34: h263}}
  # RTCP may share the port. It has a length where RTP has seq.
  - {name: rtcp, type: computed, value: marker && payload_type >= 64 && payload_type <= 95}
  - {name: seq, type: uint, bits: 16, if: "!rtcp"}
  - {name: timestamp, type: uint, bits: 32, if: "!rtcp"}
  - {name: ssrc, type: uint, bits: 32, if: "!rtcp"}
  - {name: csrc, type: uint, bits: 32, repeat: csrc_count, if: "!rtcp"}
  - name: header_extension
    if: extension && !rtcp
    fields:
      - {name: profile, type: uint, bits: 16, enum: {0xbede: one_byte_elements, 0x1000: two_byte_elements}}
      - {name: extension_words, type: uint, bits: 16}
      - {name: extension_data, type: bytes, size: extension_words * 4}
  - {name: payload, type: bytes, size: end}
