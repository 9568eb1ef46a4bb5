version: 1
name: netquake
about: Quake's protocol 15, with its entities.
over: netquake-datagrams
recognize: [[time, update], server_info]
types:
  u8: {type: uint, bits: 8}
  u16: {type: uint, bits: 16}
  i16: {type: int, bits: 16}
  text: {type: string, terminator: 0}
  coord: {type: fixed, bits: 16, step: 0.125}
  turn: {type: angle, bits: 8}
  point: {type: coord, repeat: 3}
  appearance:
    - {name: model, type: u8}
    - {name: frame, type: u8}
    - {name: colormap, type: u8}
    - {name: skin, type: u8}
    - {name: x, type: coord}
    - {name: pitch, type: turn}
    - {name: y, type: coord}
    - {name: yaw, type: turn, role: heading}
    - {name: z, type: coord}
    - {name: roll, type: turn}
  update:
    - {name: more, type: u8, if: code & 0x01}
    - {name: number, type: uint, bits: 8 << (more >> 6 & 1)}
    - {name: model, type: u8, if: more & 0x04}
    - {name: frame, type: u8, if: code & 0x40}
    - {name: colormap, type: u8, if: more & 0x08}
    - {name: skin, type: u8, if: more & 0x10}
    - {name: effects, type: u8, if: more & 0x20}
    - {name: x, type: coord, if: code & 0x02}
    - {name: pitch, type: turn, if: more & 0x01}
    - {name: y, type: coord, if: code & 0x04}
    - {name: yaw, type: turn, if: code & 0x10, role: heading}
    - {name: z, type: coord, if: code & 0x08}
    - {name: roll, type: turn, if: more & 0x02}
fields:
  - name: commands
    if: from_server
    repeat: end
    fields:
      - {name: code, type: uint, bits: 7}
      - {name: fast, type: bool}
      - {name: update, type: update, if: fast, entity: {id: number, defaults: use}}
      - name: command
        type: computed
        value: code
        if: "!fast"
        enum: [bad, nop, disconnect, stat, version, view_entity, sound, time, print, console, view_angles, server_info, light_style,
               name, frags, client_data, stop_sound, colours, particles, damage, static, unused, baseline, effect, pause, sign_on,
               centre_print, kill, secret, ambient_sound, intermission, finale, cd_track, sell_screen, cutscene]
      - name: body
        if: "!fast"
        switch: command
        cases:
          nop, disconnect, kill, secret, intermission, sell_screen: []
          time: [{name: time, type: float, lists_all: true}]
          baseline:
            - {name: number, type: u16}
            - {name: baseline, type: appearance, entity: {id: number, defaults: set}}
          static: [{name: static, type: appearance, role: none}]
          server_info:
            - {name: server_info, type: int, bits: 32, const: 15, clears: true} # the protocol
            - {name: players, type: u8}
            - {name: game_type, type: u8}
            - {name: level, type: text}
            - {name: models, type: text, until: models == ""}
            - {name: sounds, type: text, until: sounds == ""}
          client_data:
            - {name: has, type: mask, bits: 16}
            - {name: view_height, type: u8, mask_bit: 0}
            - {name: ideal_pitch, type: u8, mask_bit: 1}
            - {name: punch_pitch, type: u8, mask_bit: 2}
            - {name: speed_x, type: u8, mask_bit: 5}
            - {name: punch_yaw, type: u8, mask_bit: 3}
            - {name: speed_y, type: u8, mask_bit: 6}
            - {name: punch_roll, type: u8, mask_bit: 4}
            - {name: speed_z, type: u8, mask_bit: 7}
            - {name: items, type: uint, bits: 32}
            - {name: weapon_frame, type: u8, mask_bit: 12}
            - {name: armour, type: u8, mask_bit: 13}
            - {name: weapon_model, type: u8, mask_bit: 14}
            - {name: health, type: i16}
            - {name: ammunition, type: u8, repeat: 5}
            - {name: weapon, type: u8}
          sound:
            - {name: has, type: mask, bits: 8}
            - {name: volume, type: u8, mask_bit: 0}
            - {name: attenuation, type: u8, mask_bit: 1}
            - {name: source, type: u16}
            - {name: sound, type: u8}
            - {name: at, type: point}
          effect:
            - {name: effect, type: u8}
            - name: beam
              if: effect == 5 || effect == 6 || effect == 9 || effect == 13
              fields: [{name: owner, type: u16}, {name: from, type: point}]
            - {name: at, type: point}
            - {name: palette, type: u8, repeat: 2, if: effect == 12}
          print, console, centre_print, finale, cutscene: [{name: text, type: text}]
          light_style, name: [{name: slot, type: u8}, {name: text, type: text}]
          stat: [{name: slot, type: u8}, {name: value, type: int, bits: 32}]
          frags: [{name: slot, type: u8}, {name: value, type: i16}]
          colours, cd_track: [{name: slot, type: u8}, {name: value, type: u8}]
          version: [{name: value, type: int, bits: 32}]
          view_entity, stop_sound: [{name: value, type: u16}]
          pause, sign_on: [{name: value, type: u8}]
          view_angles: [{name: angles, type: turn, repeat: 3}]
          particles: [{name: at, type: point}, {name: data, type: bytes, size: 5}]
          damage: [{name: armour, type: u8}, {name: blood, type: u8}, {name: at, type: point}]
          ambient_sound: [{name: at, type: point}, {name: data, type: bytes, size: 3}]
  - name: requests
    if: "!from_server"
    repeat: end
    fields:
      - {name: request, type: u8, enum: {1: nop, 2: disconnect, 3: move, 4: command}}
      - name: body
        switch: request
        cases:
          nop, disconnect: []
          command: [{name: text, type: text}]
          move:
            - {name: seen_time, type: float}
            - {name: angles, type: turn, repeat: 3}
            - {name: push, type: i16, repeat: 3}
            - {name: buttons, type: u8}
            - {name: impulse, type: u8}
