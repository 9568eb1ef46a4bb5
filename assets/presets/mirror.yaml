version: 1
name: mirror
about: Mirror's messages over kcp2k, taken out of their batches.
over: kcp2k
recognize: [message]
types:
  # The first field of a message: a hash of its type's full name.
  mirror_message:
    type: uint
    bits: 16
    enum:
      0xaabc: Ready
      0xa972: NotReady
      0xc106: AddPlayer
      0x0de0: Scene
      0x98d4: Command
      0x9d2e: Rpc
      0x8864: Spawn
      0x10ab: ChangeOwner
      0x30d8: ObjectSpawnStarted
      0xa9b4: ObjectSpawnFinished
      0xad61: ObjectDestroy
      0x7ff1: ObjectHide
      0x3033: EntityState
      0xdf09: TimeSnapshot
      0x444f: NetworkPing
      0x69d7: NetworkPong
  varuint: {type: varint, dialect: mirror}
  varsint: {type: varint, dialect: mirror, signed: true}
  vector3: [{name: x, type: float}, {name: y, type: float}, {name: z, type: float}]
  mirror_string:
    - {name: size, type: uint, bits: 16}
    - {name: text, type: string, size: size - 1, if: size}
  mirror_bytes:
    - {name: size, type: varuint}
    - {name: data, type: bytes, size: size - 1, if: size}
  # An axis of NetworkTransformReliable, at its default precision.
  mirror_axis: {type: fixed, step: 0.01, varint: mirror, arithmetic: float32, rounding: even, relative: {baseline: last}}
  # What a Spawn holds between its net id and its components.
  mirror_spawn:
    - {name: flags, type: uint, bits: 8}
    - {name: scene_id, type: varuint}
    - {name: asset_id, type: varuint}
    - {name: placed_at, type: vector3, role: none} # newer than what a NetworkTransform starts from
    - {name: turned, type: float, repeat: 4}
    - {name: scale, type: vector3, role: none}
fields:
  - {name: sent_time, type: float, bits: 64, expect: sent_time >= 0 && sent_time < 1e10}
  - name: messages
    until: left == 0
    fields:
      - {name: size, type: varuint, expect: size >= 2}
      - {name: message, type: bytes, size: size, open: true}
