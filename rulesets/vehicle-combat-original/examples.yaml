format: 1
examples:
  - name: The damage tables are those of the update
    roll: internal_damage
    inputs: target=atv
    dice: 4 4
    result: electronics
    odds: {crew: 11/36}
