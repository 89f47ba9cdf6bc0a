format: 1
examples:
  - name: One bails out with 6D, and the other dies
    roll: mine_effect
    inputs: target=ground_car field.TL=5 target.occupants=2
    dice: 3 4 5 5 1 2 3 4 5 6 4 5
    result: destroyed
    state:
      target.occupants.1.wounds: 21
      target.occupants.2.dead: yes
