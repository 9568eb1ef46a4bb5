version: 1
name: velocity-heading
about: Heading alone, in 2 bytes, for a client that already knows the speed.
fields:
  - name: entities
    repeat: end
    fields:
      - {name: heading, type: signed_decimal, wrap: 360}
