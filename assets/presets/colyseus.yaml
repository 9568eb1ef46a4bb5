version: 1
name: colyseus
about: A Colyseus room, with its state under the game's own names.
variables:
  joined: 0
recognize: [[websocket, serializer], [websocket, names_object]]
fields:
  - name: code
    type: uint
    bits: 5
    enum: {9: handshake, 10: join_room, 11: error, 12: leave_room, 13: room_data, 14: room_state, 15: patch, 17: room_data_bytes, 18: ping}
    expect: code >= 9 && code <= 18
  - {name: websocket, type: computed, value: 1, if: binary && (code == "join_room" || !joined)}
  - {name: flags, type: uint, bits: 3}
  - {name: timing, type: uint, bits: 32, repeat: 2, if: flags & 4 && from_server}
  - {name: number, type: uint, bits: 16, if: flags & 2 && from_server}
  - name: body
    if: left
    switch: code
    cases:
      join_room:
        - {name: token_size, type: uint, bits: 8}
        - {name: token, type: string, size: token_size}
        - {name: serializer_size, type: uint, bits: 8, sets: joined}
        - {name: serializer, type: string, size: serializer_size, expect: serializer == "schema" || serializer == "none"}
        - {name: types, type: colyseus, reflection: true, if: serializer == "schema" && left, role: none}
        - {name: sections, type: bytes, size: end, if: left}
      room_state, patch:
        - {name: state, type: colyseus, if: joined}
        # The state's types come once, as the client joins. Without them it cannot be read.
        - {name: names_object, type: computed, value: 1, if: "!joined && peek == 255"}
        - {name: state_without_its_types, type: bytes, size: end, if: "!joined"}
      room_data:
        - {name: type, type: msgpack, role: none}
        - {name: data, type: msgpack, if: left, role: none}
      room_data_bytes:
        - {name: type, type: msgpack, role: none}
        - {name: data, type: bytes, size: end}
      handshake, error, leave_room, ping: [{name: data, type: bytes, size: end}]
