version: 1
name: velocity-split
about: Velocity alone, as whole units and hundredths. 4 bytes in place of 8.
fields:
  # No position is sent, so the receiver adds up velocities and slowly drifts.
  - name: entities
    repeat: end
    fields:
      - {name: vx, type: split_decimal}
      - {name: vy, type: split_decimal}
