format: 1
examples:
  - name: A wound turns 7+ into 8+
    roll: lay_smoke
    inputs: who.wounds=1
    dice: 3 4
    result: failure
    odds: {success: 5/12}
  - name: A save is still 8+
    roll: injury_save
    inputs: who.wounds=5
    dice: 4 4
    result: success
  - name: A wounded driver fails on an 8
    roll: land_safely
    inputs: vehicle=biplane need=8 vehicle.occupants.1.wounds=2
    dice: 4 4
    result: failure
