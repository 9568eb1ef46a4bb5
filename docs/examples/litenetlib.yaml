# A game's own messages over LiteNetLib. The transport's preset takes care of
# merging, fragments, order and repeats, so this is only what the game wrote.
#
#   bitlens game.pcap --schema litenetlib.yaml
version: 1
name: meadow
over: litenetlib
types:
  u8: {type: uint, bits: 8}
  u16: {type: uint, bits: 16}
  u32: {type: uint, bits: 32}
  vec3: [{name: x, type: float}, {name: y, type: float}, {name: z, type: float}]
fields:
  - {name: kind, type: u8, enum: {1: welcome, 2: spawn, 3: despawn, 4: snapshot, 5: chat, 6: map, 7: input}}
  - name: message
    switch: kind
    cases:
      snapshot:
        - {name: tick, type: u32, role: seq} # so that a late snapshot moves nothing back
        - {name: count, type: u8}
        - name: entities # the world view finds id, x, y and z by their names
          repeat: count
          fields:
            - {name: id, type: u16}
            - {name: position, type: vec3}
            - {name: yaw, type: float}
            - {name: health, type: u8}
      spawn:
        - {name: id, type: u16}
        - {name: species, type: u8}
        - {name: name, type: litenetlib_string}
        - {name: born_at, type: vec3, role: none}
      despawn:
        - {name: id, type: u16, entity: {id: id, removed: true}}
      welcome:
        - {name: your_entity, type: u16}
        - {name: tick_rate, type: u8}
        - {name: tick, type: u32}
      chat:
        - {name: speaker, type: u16}
        - {name: line, type: litenetlib_string}
      map:
        - {name: name, type: litenetlib_string}
        - {name: width, type: u16}
        - {name: height, type: u16}
        - {name: size, type: u16}
        - {name: heights, type: bytes, size: size}
      input:
        - {name: seen_tick, type: u32}
        - {name: keys, type: u8}
