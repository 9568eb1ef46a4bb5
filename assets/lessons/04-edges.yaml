version: 1
title: Out of range, and the zero that is not there
pages:
  - source: orbits
    schema: snapshot
    set: [x.range=50, y.range=50]
    stage: overlay
    text: >
      A value outside the range has no code, so it is clamped to the edge. The
      client sees entities slide along an invisible wall, up to {error} from where
      they are. More bits do not help at all.
    highlight: [x.range]
    challenge: Stop the clamping, and keep the error under 0.1.
    check: [clamped == 0, error < 0.1]
    keep: [x.bits <= 12]
    hint: Widen the range until no square marks are left. Too wide, and the steps get coarse.
    solution:
      set: [x.range=130, y.range=130]
      text: With a range of ±{x.max} everything has a code, and the worst error is {error}.

  - source: stop-and-go
    schema: |
      version: 1
      name: velocity
      fields:
        - name: entities
          repeat: end
          fields:
            - {name: vx, type: quantized, bits: 5, range: 20}
            - {name: vy, type: quantized, bits: 5, range: 20}
    stage: overlay
    text: >
      Here the client gets only velocities, and adds them up. With {vx.steps} steps, an
      odd number, the middle of the range falls between two codes. So 0 arrives as
      {vx.zero}, and entities that stand still creep away.
    facts: [vx.steps == 31]
    highlight: [vx.exact_zero]
    challenge: Make 0 decode as exactly 0, without more bits.
    check: [vx.zero == 0]
    keep: [vy.zero == 0, vx.bits <= 5]
    hint: Giving up the highest code leaves an even number of steps.
    solution:
      set: [vx.exact_zero=true, vy.exact_zero=true]
      text: With {vx.steps} steps one code is exactly in the middle, and what rests stays at rest.
