version: 1
title: Rotation
source: tumble
pages:
  - schema: |
      version: 1
      name: four-bytes
      fields:
        - name: entities
          repeat: end
          fields:
            - {name: x, type: float, bits: 32}
            - {name: y, type: float, bits: 32}
            - {name: z, type: float, bits: 32}
            - {name: qx, type: quantized, bits: 3, range: 1, exact_zero: true}
            - {name: qy, type: quantized, bits: 3, range: 1, exact_zero: true}
            - {name: qz, type: quantized, bits: 3, range: 1, exact_zero: true}
            - {name: qw, type: quantized, bits: 3, range: 1, exact_zero: true}
    select: qx
    text: >
      A rotation in 3D is a quaternion: four numbers between −1 and 1. The plain
      way is to quantize each. With {qx.bits} bits each, the client's boxes are turned
      up to {qx.error}° wrong.
    highlight: [qx.bits]
    challenge: Get the rotation within 1°, with as few bits as will do.
    check: [qx.error < 1, qx.bits <= 8]
    hint: Each bit halves the error.
    solution:
      set: [qx.bits=8, qy.bits=8, qz.bits=8, qw.bits=8]
      text: One byte each, four bytes in all, for an error of {qx.error}°.

  - schema: |
      version: 1
      name: smallest-three
      fields:
        - name: entities
          repeat: end
          fields:
            - {name: rotation, type: quaternion, bits: 10, dialect: unity}
            - {name: x, type: float, bits: 32}
            - {name: y, type: float, bits: 32}
            - {name: z, type: float, bits: 32}
    select: rotation
    text: >
      The four squares always add up to 1, so the largest number can be worked out
      from the others. Send 2 bits to say which it is, then the smallest three. They
      lie within ±0.71, so their steps are finer too. This takes {rotation.bits} bits,
      and is {rotation.error}° off.
    highlight: [rotation.bits]
    facts: [rotation.bits == 32, rotation.error < 0.3]
    challenge: Four bytes got within 1°. Do that in 26 bits.
    check: [rotation.error < 1, rotation.bits <= 26]
    hint: The slider sets the bits of each of the three, and 2 more name the fourth.
    solution:
      set: [rotation.bits=8]
      text: The same accuracy in {rotation.bits} bits, where four bytes take 32.

  - values: ['{"heading": 359.5}']
    schema: |
      version: 1
      name: heading
      fields:
        - {name: heading, type: angle, bits: 8}
    stage: steps
    predict: true
    text: >
      A flat game needs only one angle. 8 bits cut the circle into 256 steps of
      {heading.step}°, with codes from 0 to 255. An angle is never clamped, because
      360° is 0° again. For the same reason, from 359° to 1° is a turn of 2°,
      and not of 358°.
    highlight: [guess code]
    challenge: What is the code for 359.5°?
    check: [guessed_codes == 1]
    hint: It rounds to step 256, and there is no code 256. Where on the circle is that?
    solution:
      codes: [0]
      text: Code 0, half a degree away. Errors, thresholds and interpolation must all go the short way round.
