version: 1
title: The budget
source: cubes
settings: {rate: 60, duration: 4s}
pages:
  - source: swarm
    schema: snapshot
    set: [x.bits=32, y.bits=32, vx.bits=32, vy.bits=32]
    settings: {entities: 100, players: 100, rate: 5, duration: 20s}
    text: >
      {players} players each see all {entities}, {rate} times a second. One client gets {kbps} kbit/s,
      which is nothing. But the server sends that to everyone: {server_mbps} Mbit/s. Twice
      the players is four times the traffic.
    highlight: [x.bits, x.range, vx.bits]
    challenge: Get the server under 2.5 Mbit/s, with the error below 0.2.
    check: [server_mbps < 2.5, error < 0.2]
    keep: [players >= 100, entities >= 100, rate >= 5]
    hint: Fit the range to about 110 first. Then 10 bits of position and 6 of velocity will do.
    solution:
      set: [x.range=110, y.range=110, x.bits=10, y.bits=10, vx.bits=6, vy.bits=6]
      text: "{entity_bits} bits a player, and {server_mbps} Mbit/s."

  - schema: |
      version: 1
      name: cubes-raw
      fields:
        - name: entities
          repeat: end
          fields:
            - {name: x, type: float, bits: 32}
            - {name: y, type: float, bits: 32}
            - {name: z, type: float, bits: 32}
            - {name: qx, type: float, bits: 32}
            - {name: qy, type: float, bits: 32}
            - {name: qz, type: float, bits: 32}
            - {name: qw, type: float, bits: 32}
            - {name: vx, type: float, bits: 32}
            - {name: vy, type: float, bits: 32}
            - {name: vz, type: float, bits: 32}
            - {name: touched, type: bool, sample: false}
    text: >
      Glenn Fiedler's article “Snapshot Compression” sends {entities} cubes {rate} times a
      second. Position, rotation, velocity and one flag are {entity_bits} bits a cube, and
      {mbps} Mbit/s for one client. At this rate the client can do without velocity.
    facts: [entities == 901, entity_bits ~ 321, mbps ~ 17.37]
    challenge: Drop the velocity, and send the rotation as smallest three in 29 bits. How many bits is a cube?
    check: [answer == 126]
    hint: Three floats of position, 29 bits, and the flag.
    solution:
      answer: 126
      text: 96 + 29 + 1. The position is now three quarters of it.

  - schema: |
      version: 1
      name: cubes-quantized
      fields:
        - name: entities
          repeat: end
          fields:
            - {name: x, type: quantized, bits: 32, range: 256}
            - {name: y, type: quantized, bits: 32, range: 256}
            - {name: z, type: quantized, bits: 32, min: 0, max: 32}
            - {name: rotation, type: quaternion, bits: 9, dialect: unity}
            - {name: touched, type: bool, sample: false}
    text: >
      The level is 512 metres across and 32 high, and 2 millimetres is fine enough.
      This layout has those bounds. It takes {entity_bits} bits a cube, and {mbps} Mbit/s.
    facts: [entity_bits ~ 126]
    highlight: [x.bits, z.bits]
    challenge: Get down to 80 bits a cube, with the error under 0.002.
    check: [entity_bits < 80.1, error < 0.002]
    keep: [rotation.bits >= 29]
    hint: Slide each until its step is about 0.002. The height needs four bits fewer.
    solution:
      set: [x.bits=18, y.bits=18, z.bits=14]
      text: 18 + 18 + 14 + 29 + 1. A quarter of where it began, and still {mbps} Mbit/s.

  - schema: |
      version: 1
      name: cubes-delta
      fields:
        - {name: seq, type: uint, bits: 16}
        - {name: baseline, type: uint, bits: 16}
        - {name: count, type: uint, bits: 10}
        - name: entities
          repeat: count
          fields:
            - {name: id, type: uint, bits: 10}
            - name: moved
              optional: true
              fields:
                - {name: x, type: quantized, bits: 18, range: 256, relative: {baseline: baseline, bits: 18, flag: true}}
                - {name: y, type: quantized, bits: 18, range: 256, relative: {baseline: baseline, bits: 18, flag: true}}
                - {name: z, type: quantized, bits: 14, min: 0, max: 32, relative: {baseline: baseline, bits: 14, flag: true}}
                - {name: rotation, type: quaternion, bits: 9, dialect: unity}
    text: >
      Most cubes are at rest, so this layout leaves them out: {kbps} kbit/s. Those that
      move do not move far. Their position can go as a difference from a packet
      that the client has acknowledged, with the whole code when that does not fit.
    highlight: [x.relative.bits, z.relative.bits]
    challenge: Get under 115 kbit/s, with the same error.
    check: [kbps < 115, error < 0.002]
    keep: [rate >= 60, entities >= 901]
    hint: Lower the “diff bits” sliders. Go too low, and differences stop fitting.
    solution:
      set: [x.relative.bits=8, y.relative.bits=8, z.relative.bits=8]
      text: "{kbps} kbit/s, from over 17,000. The article aims for 256, in a scene of its own."
