version: 1
title: A float as an integer
class: true
source: crawl
schema: |
  version: 1
  name: position
  fields:
    - name: entities
      repeat: end
      fields:
        - {name: id, type: uint, bits: 8}
        - {name: x, type: quantized, bits: 6, range: 100}
        - {name: y, type: quantized, bits: 6, range: 100}
stage: overlay
pages:
  - values: ['{"x": 37.2}']
    schema: |
      version: 1
      name: one-float
      fields:
        - {name: x, type: quantized, bits: 8, min: 0, max: 100}
    stage: steps
    predict: true
    text: >
      A float takes 32 bits, mostly for values that your game never has. So agree
      on a range, here {x.min} to {x.max}, and cut it into {x.steps} equal steps. Send only
      the number of the nearest step. That whole number is the code, and this
      is quantization.
    highlight: [guess code]
    challenge: Work out the code for 37.2, and type it in the box below.
    check: [guessed_codes == 1]
    hint: 37.2 is 0.372 of the way along the range. Multiply by 255, and round.
    solution:
      codes: [95]
      text: The code is {x.code}. The reader turns it back into {x.value}, a little off. Press “Next field” to see it do so.

  - text: >
      Rings are true positions, and discs are what the client gets. It can be only
      where the grid lines cross in the loupe, a step of {x.step} apart. Rounding
      to the nearest costs at most half a step on each axis: {x.bound}. With both
      axes off at once, the error reaches {error}.
    highlight: [x.bits]
    challenge: Drag the bits slider until the error is under 0.1, with as few bits as will do.
    check: [error < 0.1]
    keep: [x.bits <= 11 (x has more bits than it needs), y.bits <= 11 (y has more bits than it needs)]
    hint: Each bit halves the step, and so the error. Count the halvings from 2.2 to under 0.1.
    facts: [error > 2, error < 2.3]
    solution:
      set: [x.bits=11, y.bits=11]
      text: With {x.bits} bits the step is {x.step}, and no entity is more than {error} off.

  - text: >
      The step is the range divided by the number of steps, so a range that is
      too wide wastes bits. These entities never go further than 15 from the
      centre, yet the range is ±{x.max}.
    set: [x.bits=8, y.bits=8]
    highlight: [x.range]
    facts: [x.true_max < 15, x.true_min > -15, y.true_max < 15, y.true_min > -15]
    challenge: Get the error under 0.1 again, this time with 8 bits.
    check: [error < 0.1]
    keep: [x.bits <= 8, y.bits <= 8]
    hint: Shrink the range until its dashed edge is just outside the motion. You can also type a value.
    solution:
      set: [x.range=15, y.range=15]
      text: An error of {error} from 8 bits, where the wide range needed 11.
