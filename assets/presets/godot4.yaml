version: 1
name: godot4
about: Godot 4's high-level multiplayer over ENet, with what its synchronizers move.
over: enet
recognize: [[md5_end, path], [synchronizer, values], [node_name, values]]
types:
  u8: {type: uint, bits: 8}
  u32: {type: uint, bits: 32}
  value: {type: variant, compact: true}
fields:
  - name: system
    if: peek & 7 == 7
    fields:
      - {name: system_command, type: u8, const: 7}
      - {name: notice, type: u8, enum: [authenticate, add_peer, remove_peer, relay]}
      - {name: peer, type: u32, if: notice}
      - {name: credentials, type: bytes, size: end, if: "!notice"}
  - name: message # after a relay notice, it is from or to that peer
    if: left
    fields:
      - {name: command, type: uint, bits: 3, enum: [rpc, path, confirm_path, raw, spawn, despawn, sync]}
      - {name: flags, type: uint, bits: 5}
      - name: body
        switch: command
        cases:
          rpc:
            - {name: node, type: uint, bits: 8 << (flags >> 1 & 3)} # a path's id or, with the top bit, where the path is
            - {name: method, type: uint, bits: 8 << (flags >> 3 & 1)} # its place among the sorted names
            - {name: argument_count, type: u8, if: flags < 16}
            - {name: arguments, type: value, repeat: argument_count, if: flags < 16, role: none}
            - {name: data, type: bytes, size: end, if: flags >= 16 && left && node >> 31 == 0}
            - {name: data_before_path, type: bytes, size: (node & 0x7fffffff) - 6 - (flags >> 3 & 1), if: flags >= 16 && node >> 31}
            - {name: node_path, type: string, terminator: 0, if: node >> 31}
          path:
            - name: named
              entity: {id: path}
              fields:
                - {name: md5, type: string, chars: 0123456789abcdef}
                - {name: md5_end, type: u8, const: 0, expect: md5 != ""}
                - {name: path_id, type: u32}
                - {name: known_as, type: computed, value: peer << 32 | 1 << 31 | path_id, role: handle}
                - {name: path, type: string, terminator: 0}
          confirm_path:
            - {name: md5_matched, type: bool, bits: 8}
            - {name: confirmed, type: bytes, size: end} # the id or, in early versions, the path
          raw:
            - {name: data, type: bytes, size: end}
          spawn:
            - name: spawned
              entity: {id: node_name}
              fields:
                - {name: scene, type: u8}
                - {name: spawner, type: u32}
                - {name: node, type: u32, role: handle}
                - {name: synchronizer_count, type: u32}
                - {name: name_size, type: u32}
                - {name: synchronizers, type: u32, repeat: synchronizer_count, role: handle}
                - {name: node_name, type: string, size: name_size, terminator: 0}
                - {name: custom_size, type: u32, if: scene == 255}
                - {name: custom, type: value, size: custom_size, if: scene == 255, role: none}
                - {name: values, type: value, repeat: end}
          despawn:
            - {name: node, type: u32, entity: {handle: node, removed: true}}
          sync:
            # Each sender counts on its own, so only the direct ones order the flow.
            - {name: seq, type: uint, bits: 16, if: "!(flags & 2) && !peer"}
            - {name: relayed_seq, type: uint, bits: 16, if: "!(flags & 2) && peer"}
            - name: states
              repeat: end
              entity: {handle: (synchronizer >> 31) * peer << 32 | synchronizer, present: changed}
              fields:
                - {name: synchronizer, type: u32}
                - {name: changed, type: uint, bits: 64, if: flags & 2} # a delta has only the properties that changed
                - {name: size, type: u32}
                - {name: state, size: size, fields: [{name: values, type: value, repeat: end}]}
