version: 1
title: "Two entities: JSON, floats, 13 bytes"
class: true
source: orbits
settings: {entities: 2}
pages:
  - schema: |
      version: 1
      name: floats
      fields:
        - name: entities
          repeat: end
          fields:
            - {name: id, type: uint, bits: 8}
            - {name: x, type: float, bits: 32}
            - {name: y, type: float, bits: 32}
            - {name: vx, type: float, bits: 32}
            - {name: vy, type: float, bits: 32}
    text: >
      Two entities each have an id, a position and a velocity. As JSON that is
      about {json_bytes} bytes a packet, mostly names and digits. If both ends
      agree on a layout, called a schema, the names can go: eight 32-bit
      floats and two ids are 34 bytes. Quantizing goes further.
    facts: [tick_bytes == 34]
    highlight: [schema]
    challenge: Pick the schema named snapshot, and see whether you can tell the pictures apart.
    check: [tick_bytes <= 13, error < 0.5]
    keep: [entities == 2]
    hint: The schema list is at the top left.
    solution:
      preset: snapshot
      text: The same state in {tick_bytes} bytes, and nothing is more than {error} off.
      facts: [tick_bytes == 13]

  - schema: snapshot
    pause: 3s
    text: >
      One entity is 8 bits of id, 12 each for x and y, and 10 each for vx and vy:
      52 bits. The second starts in the middle of a byte, right where the first
      ends. Only the end of the packet is padded. Point at the bits to see whose
      they are.
    facts: [entity_bits == 52, x.bits == 12, vx.bits == 10]
    highlight: [packet]
    challenge: How many bytes is a packet of three entities?
    check: [answer == 20]
    hint: Three times 52 bits, in bytes, rounded up. To check, set entities to 3.
    solution:
      settings: {entities: 3}
      answer: 20
      text: 156 bits are 19.5 bytes, and 4 bits of padding make 20.
      facts: [tick_bytes == 20]

  - schema: snapshot
    text: >
      Every packet also carries 28 bytes of IP and UDP headers, which no packing
      can shrink. This game sends its {tick_bytes} bytes {rate} times a second.
    facts: [tick_bytes == 13, rate == 20]
    challenge: How many bits a second does that cost on the wire?
    check: [answer ~ 6560]
    hint: Add the headers, multiply by 8 for bits, then by the rate.
    solution:
      answer: 6560
      text: (13 + 28) × 8 × 20 is 6,560, the 6.56 kbit/s under Cost. Two thirds of it is headers, so put many entities in one packet.
      facts: [kbps ~ 6.56]
