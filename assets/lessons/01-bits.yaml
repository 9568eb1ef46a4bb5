version: 1
title: Bits into bytes
class: true
values: ['{"a": 5, "b": 300}']
schema: |
  version: 1
  name: two-numbers
  fields:
    - {name: a, type: uint, bits: 3}
    - {name: b, type: uint, bits: 9}
stage: steps
pages:
  - text: >
      In binary, each place is worth twice the one to its right: 1, 2, 4, 8 and
      so on. So 101 is a 4, no 2 and a 1, which makes 5. Each place is one bit,
      and each bit doubles what fits: 3 bits count from 0 to 7, and 300 takes 9.
      Below, the writer puts the 5 into a byte, which is 8 bits. Press “Next
      field” to see it add the 300.
    highlight: [Next field]
    facts: [a.value == 5, a.max == 7, b.value == 300]
    challenge: What is the fewest number of bits that holds 1,000?
    check: [answer == 10]
    hint: 8 bits count to 255, and 9 to {b.max}.
    solution:
      answer: 10
      text: 10 bits count to 1,023. Our 5 and 300 together take 12 bits, so {bytes} bytes hold them, with 4 bits of padding.
      facts: [b.bits == 9, bytes == 2]

  - text: >
      Most games fill each byte from its right end, the least significant bit
      (LSB). So 5, which is 101, sits at the right of byte 0. Then 300, which is
      256 + 32 + 8 + 4 or 100101100, puts its lowest five bits to the left of that. Its other four
      start byte 1, again from the right. Bytes are written in hex: one digit
      for every four bits, which are worth 8, 4, 2 and 1. After 9 come a (10) to f (15).
    predict: true
    highlight: [guess bytes]
    challenge: Pack them yourself. Type the two bytes in hex, in the box below.
    check: [guessed_bytes == 1]
    hint: Byte 0 is 01100 then 101. Byte 1 is 0000 then 1001. Every four bits are one hex digit.
    solution:
      bytes: 65 09
      text: 0110 0101 is 65, and 0000 1001 is 09. Press “Next field” to watch the reader take them apart again.

  - text: >
      Network headers fill each byte from its left end, the most significant bit
      (MSB). The bits then read as you would write them: 101, then 100101100,
      then zeros. A reader that uses the other order gets other numbers, and
      no error.
    set: [bit_order=msb]
    predict: true
    highlight: [guess bytes]
    challenge: Type the two bytes for the same numbers, MSB first.
    check: [guessed_bytes == 1]
    hint: Write all 12 bits in a row, add four zeros, and cut the row into fours.
    solution:
      bytes: b2 c0
      text: 1011 0010 is b2, and 1100 0000 is c0. The numbers are the same, and neither byte is.
