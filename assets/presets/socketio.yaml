version: 1
name: socketio
about: Socket.IO's events, with the JSON parser or the MessagePack one.
variables:
  text_parser: 0 # then a binary message is an attachment
recognize: [[kind, data], [engine, packed], [engine, handshake]]
fields:
  - name: text
    if: "!binary"
    fields:
      - name: engine
        type: uint
        bits: 8
        enum: {48: open, 49: close, 50: ping, 51: pong, 52: message, 53: upgrade, 54: noop}
        expect: engine >= 48 && engine <= 54
      - {name: handshake, type: json, if: engine == "open", role: none}
      - {name: probe, type: string, chars: beopr, if: (engine == "ping" || engine == "pong") && left}
      - name: packet
        if: engine == "message"
        fields:
          - name: kind
            type: uint
            bits: 8
            enum: {48: connect, 49: disconnect, 50: event, 51: ack, 52: connect_error, 53: binary_event, 54: binary_ack}
            expect: kind >= 48 && kind <= 54
            sets: text_parser
          - {name: attachments, type: string, terminator: 45, if: kind >= 53}
          - {name: namespace, type: string, terminator: 44, if: peek == "/"}
          - {name: ack_id, type: string, chars: "0123456789", if: peek >= "0" && peek <= "9"}
          - {name: data, type: json, if: left}
  - {name: attachment, type: bytes, size: end, if: binary && text_parser}
  - {name: engine3, type: uint, bits: 8, if: peek == 4} # before a binary message of Engine.IO 3
  - {name: packed, type: msgpack, if: left && binary}
