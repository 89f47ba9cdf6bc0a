# `throwbook test FOLDER` rolls each example with the dice given, and compares what happens.
format: 1
examples:
  - name: A 6 hits a car that cannot move
    roll: attack
    inputs: weapon=rifle target=ground_car target.transmission_damaged=yes range=medium
    dice: 3, 3, 1, 1
    result: bounced_off
