version: 1
title: Prediction
source: orbits
settings: {baseline: acked, latency: 50ms}
schema: |
  version: 1
  name: predicted
  fields:
    - {name: seq, type: uint, bits: 16}
    - {name: age, type: uint, bits: 6}
    - {name: count, type: uint, bits: 8}
    - name: entities
      repeat: count
      fields:
        - {name: id, type: uint, bits: 8, classes: {"0": previous 1, "1": whole}}
        - {name: x, type: quantized, bits: 13, range: 110, relative: {baseline: seq - age},
           classes: {"0": baseline -4..3, "10": baseline -128..127, "11": whole}}
        - {name: y, type: quantized, bits: 13, range: 110, relative: {baseline: seq - age},
           classes: {"0": baseline -4..3, "10": baseline -128..127, "11": whole}}
select: x
pause: 2s
pages:
  - text: >
      A difference from an acknowledged packet is small only if the entity is slow. But
      the client also has the packet before that one, so both ends know how fast it was going.
      Each can predict the next code in the same way, and the wire need only hold the miss.
    challenge: An entity had the code 100, and two packets later 130. Two more packets on, it is at 162. What is the miss?
    check: [answer == 2]
    hint: It moved 30 in two packets, so the prediction is 30 more.
    solution:
      answer: 2
      text: The prediction is 160, so the wire holds +2 in place of +32. Both ends work from codes, never from true values, so they always agree.

  - text: >
      These entities circle steadily. Click on an x in the packet: its difference is
      too large for the short class, so an entity takes {entity_bits} bits.
    highlight: [packet]
    challenge: Press F2, and make the short class of x and y count from the prediction. Get an entity under 14 bits.
    check: [entity_bits < 14]
    keep: [x.bits >= 13, y.bits >= 13, latency >= 50]
    hint: 'Write "0": prediction -4..3 in both fields.'
    solution:
      set:
        - 'x.classes={"0": prediction -4..3, "10": baseline -128..127, "11": whole}'
        - 'y.classes={"0": prediction -4..3, "10": baseline -128..127, "11": whole}'
      text: "{entity_bits} bits, with the same error. Click on an x again to see the prediction and its miss."

  - set:
      - 'x.classes={"0": prediction -4..3, "10": baseline -128..127, "11": whole}'
      - 'y.classes={"0": prediction -4..3, "10": baseline -128..127, "11": whole}'
    settings: {latency: 200ms}
    text: >
      A prediction is a straight line, and it starts at the last packet acknowledged. On a slow link it has
      further to go, so it misses a curve by more: an entity is back at {entity_bits} bits.
      A bad prediction costs bits and never error, since the miss is sent in full.
    highlight: [latency]
    challenge: Lower the latency until an entity is under 14 bits again.
    check: [entity_bits < 14]
    keep: [x.bits >= 13, y.bits >= 13]
    hint: Twice as far along a curve is four times the miss.
    solution:
      settings: {latency: 50ms}
      text: So fit the tables on the link that your players have.
