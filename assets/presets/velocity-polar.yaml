version: 1
name: velocity-polar
about: Velocity alone, as speed and heading in two bytes each.
fields:
  - name: entities
    repeat: end
    fields:
      - {name: speed, type: split_decimal}
      # One byte cannot count to 360, so 350 degrees goes as -10.
      - {name: heading, type: signed_decimal, wrap: 360}
