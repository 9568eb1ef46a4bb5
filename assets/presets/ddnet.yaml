version: 1
name: ddnet
about: DDNet and Teeworlds 0.6, with the characters of their snapshots.
over: ddnet-chunks
recognize: [snapshot]
types:
  int32: {type: varint, dialect: teeworlds}
  text: {type: string, terminator: 0}
  change: {type: int32, relative: {baseline: base_tick, new: zero}}
  snapshot:
    - {name: seq, type: computed, value: tick}
    # A base of -1 means none, which a packet says by naming itself.
    - {name: base_tick, type: computed, value: tick - age * (age <= tick)}
    - name: delta
      if: left
      fields:
        - {name: removed_count, type: int32}
        - {name: item_count, type: int32}
        - {name: unused, type: int32, const: 0}
        - {name: gone, type: int32, repeat: removed_count, entity: {id: gone & 0xffff, if: gone >> 16 == 9, removed: true}}
        - name: items
          repeat: item_count
          fields:
            - name: item
              type: int32
              enum: [extended, input, projectile, laser, pickup, flag, game_info, game_data, character_core, character, player_info,
                     client_info, spectator_info, common, explosion, spawn, hammer_hit, death, sound_global, sound_world, damage]
            - {name: number, type: int32}
            - name: values
              switch: item
              cases:
                character:
                  - name: character
                    entity: {id: number}
                    fields:
                      - {name: moved_at, type: change}
                      - {name: x, type: change}
                      - {name: y, type: change}
                      - {name: velocity_x, type: change}
                      - {name: velocity_y, type: change}
                      - {name: angle, type: change}
                      - {name: direction, type: change}
                      - {name: jumped, type: change}
                      - {name: hooked_player, type: change}
                      - {name: hook_state, type: change}
                      - {name: hook_tick, type: change}
                      - {name: hook_x, type: change}
                      - {name: hook_y, type: change}
                      - {name: hook_dx, type: change}
                      - {name: hook_dy, type: change}
                      - {name: flags, type: change}
                      - {name: health, type: change}
                      - {name: armour, type: change}
                      - {name: ammo, type: change}
                      - {name: weapon, type: change}
                      - {name: emote, type: change}
                      - {name: attack_tick, type: change}
                # Of the other items, these are the differences as they were sent.
                13, 14, 15, 16: [{name: changes, type: int32, repeat: 2}]
                5, 12, 17, 18, 19, 20: [{name: changes, type: int32, repeat: 3}]
                4, 7: [{name: changes, type: int32, repeat: 4}]
                3, 10: [{name: changes, type: int32, repeat: 5}]
                2: [{name: changes, type: int32, repeat: 6}]
                6: [{name: changes, type: int32, repeat: 8}]
                1: [{name: changes, type: int32, repeat: 10}]
                8: [{name: changes, type: int32, repeat: 15}]
                11: [{name: changes, type: int32, repeat: 17}]
              default: [{name: size, type: int32}, {name: changes, type: int32, repeat: size}]
fields:
  - name: message # its number times 2, plus 1 for the engine's own
    type: int32
    enum: {0: extended_game, 1: extended, 2: motd, 3: info, 4: broadcast, 5: map_change, 6: chat, 7: map_data, 8: kill,
           9: connection_ready, 11: snapshot_part, 13: empty_snapshot, 15: whole_snapshot, 19: input_timing,
           29: ready, 31: enter_game, 33: input, 34: say, 40: start_info}
  - name: body
    switch: message
    cases:
      snapshot_part, empty_snapshot, whole_snapshot:
        - {name: tick, type: int32}
        - {name: age, type: int32}
        - {name: parts, type: int32, if: message == "snapshot_part"}
        - {name: part, type: int32, if: message == "snapshot_part"}
        - {name: checksum, type: int32, if: message != "empty_snapshot"}
        - {name: size, type: int32, if: message != "empty_snapshot"}
        - name: snapshot
          type: bytes
          size: size
          open: {join: {message: tick, index: part, count: parts}, once: {number: tick, bits: 32}, as: snapshot}
      input_timing: [{name: tick, type: int32}, {name: milliseconds_left, type: int32}]
      input:
        - {name: acknowledged_tick, type: int32}
        - {name: tick, type: int32}
        - {name: size, type: int32}
        - {name: controls, type: int32, repeat: size / 4}
      chat: [{name: team, type: int32}, {name: speaker, type: int32}, {name: text, type: text}]
      say: [{name: team, type: int32}, {name: text, type: text}]
      motd, broadcast: [{name: text, type: text}]
      map_change: [{name: map, type: text, clears: true}, {name: data, type: bytes, size: end}]
    default: [{name: data, type: bytes, size: end}]
