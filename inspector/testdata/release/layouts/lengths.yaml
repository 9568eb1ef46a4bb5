about: Counts, sizes and masks that encoding must work out.
pad_to: 32
fields:
  - {name: header, fields: [{name: n, type: uint, min: 1, max: 4}, {name: m, type: varint}]}
  - {name: has, type: bool}
  - {name: maybe, type: int, bits: 4, repeat: has}
  - {name: first, type: uint, bits: 5, repeat: n, optional: true}
  - {name: second, type: string, size: n, terminator: 0, if: has}
  - {name: rows, repeat: 2, fields: [{name: cells, type: bytes, size: m, repeat: 2}]}
  - {name: length, type: varint}
  - name: outer
    size: length
    fields:
      - {name: inner_length, type: uint, min: 1, max: 4}
      - {name: inner, size: inner_length, fields: [{name: items, type: uint, bits: 8, repeat: end}]}
  - {name: bits, type: mask, bits: 64}
  - {name: high, type: uint, bits: 3, mask_bit: 63}
  - {name: twin, type: uint, bits: 3, mask_bit: 63}
  - {name: guarded, type: uint, bits: 3, mask_bit: 40, if: has}
  - {name: doubly, type: uint, bits: 3, mask_bit: 2, optional: true}
  - {name: more, type: mask, bits: 40, optional: true}
  - {name: middle, type: bytes, size: 1, mask_bit: 39}
  - {name: signed_count, type: int, bits: 3}
  - {name: gaps, repeat: signed_count, fields: [{type: align, bits: 4}]}
  - {name: tail, size: end, fields: [{name: note, type: string, size: end, terminator: 0}]}
