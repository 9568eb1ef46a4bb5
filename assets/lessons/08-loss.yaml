version: 1
title: A lost packet
class: true
source: stop-and-go
schema: delta
set: [x.bits=8, y.bits=8, x.threshold=0, y.threshold=0, vx.threshold=0, vy.threshold=0]
settings: {loss: 30, burst: 8, seed: 2}
stage: overlay
pages:
  - text: >
      This network loses {lost} of {packets} packets, the red marks on the timeline. The sender
      thinks that whatever it sent has arrived. If the packet lost is the last
      before an entity stops, nothing changes again, and the client is left with
      stale state: a disc that rests away from its ring.
    highlight: [baseline]
    facts: [findings.stale-after-loss == 1]
    challenge: Make the sender repeat a value until the client says that it has it.
    check: [acked == 1, findings.stale-after-loss == 0]
    keep: [loss >= 30]
    hint: The baseline is what the sender compares with. “acked” is short for acknowledged.
    solution:
      settings: {baseline: acked}
      text: The mean error from loss is now {loss_error}. Entities still jump after a gap, but they always end in the right place.

  - text: >
      Acknowledgements need a way back, and a memory of each client. A keyframe needs
      neither: now and then the sender sends everything, changed or not. Stale
      state lasts only until the next one arrives, and each costs a full packet.
    highlight: [keyframe]
    challenge: Without acknowledgements, get the mean error from loss under 1 within 10 kbit/s.
    check: [loss_error < 1, kbps < 10]
    keep: [loss >= 30, acked == 0, rate >= 20]
    hint: Try a keyframe every second or so, and watch the spikes in the bandwidth.
    solution:
      settings: {keyframe: 1s}
      text: "{loss_error} of error for {kbps} kbit/s."

  - source: orbits
    schema: snapshot
    settings: {loss: 0, burst: 1, rate: 3}
    stage: side
    text: >
      Even with no loss, {rate} packets a second look jerky, because the client draws
      60 frames. It can interpolate: draw a little in the past, sliding between
      two packets. The wire does not change at all.
    highlight: [smoothing]
    challenge: Make the received motion smooth, without sending more.
    check: [smoothed == 1]
    keep: [rate <= 3]
    hint: Choose interpolate. Then try extrapolate, which guesses ahead from the velocity.
    solution:
      settings: {smoothing: interpolate}
      text: Smooth, at the same {kbps} kbit/s. Interpolation is always a little late; extrapolation is on time, but wrong whenever something turns.
