format: 1
examples:
  - name: The builder's CE counts without camouflage
    roll: spot_position
    inputs: target=bunker range=long target.builder_CE=2
    dice: 3 4
    result: failure
