format: 1
examples:
  - name: A fast biplane is at -6, so an 11 with +2 misses
    roll: attack
    inputs: weapon=autorifle target=biplane target.moving_fast=yes range=medium
    dice: 5 6
    result: miss
