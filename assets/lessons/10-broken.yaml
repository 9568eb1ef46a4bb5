version: 1
title: Broken captures
pages:
  - source: sample
    text: >
      These packets were captured from a game whose players scatter on the client.
      {fitting} of the {packets} fit the client's schema. When one field is a bit too wide,
      everything before it reads well, and everything after it is shifted. Read
      down the Fields panel to where the ids stop making sense.
    highlight: [x.bits, y.bits, fields]
    challenge: Change one width so that every packet fits, and the players stop scattering.
    check: [failed == 0, fitting >= 196, x.bits == 11 (the players move smoothly)]
    keep: [id.bits == 5 (the ids were right as they were), y.bits == 12 (y was right as it was)]
    hint: The first entity's id is right and the second's is not, so the fault is inside a record. The Doctor has tried each width for you.
    solution:
      set: [x.bits=11]
      text: The server writes x in 11 bits. One player still teleports once; “Largest jump” takes you to that packet.
      facts: [packets == 196]

  - source: sample-mask
    select: changed
    text: >
      Here {fitting} of {packets} packets fit, and the rest have bytes left over. The schema
      expects bit 9 of the mask for x, which programmers write as 0x200. Press N
      for the next packet that does not fit, and select the first entity's mask,
      named changed.
    facts: [x.mask_bit == 9, fitting < 200, failed == 0]
    highlight: [fields]
    challenge: What is the mask, in decimal, when only x changes?
    check: [answer == 200]
    hint: Find a mask that has bits 7, 6 and 3 set and no other. The box under Fields gives its code.
    solution:
      answer: 200
      set: [x.mask_bit=7]
      text: Someone typed 200 for 0x200, which is 512. That sets bits 7, 6 and 3, and not 9. Reading x on one of those bits makes every packet fit.
      facts: [fitting == 200]

  - source: sample-quaternion
    select: qz
    text: >
      Every packet fits, and yet nobody ever turns. The plot of qz over time is
      flat. A layout can be right and the values wrong, so look at the bytes
      themselves.
    facts: [failed == 0]
    highlight: [packet]
    challenge: What code does qz have in nearly every packet?
    check: [answer == 0]
    hint: Select qz under Fields, and step through a few packets with the arrow keys.
    solution:
      answer: 0
      text: The sender casts each component straight to a byte, and everything between −1 and 1 becomes 0. It must scale first. No schema can mend this, because the data never left the sender.
      facts: [qz.code == 0]
