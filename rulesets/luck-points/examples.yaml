format: 1
examples:
  - name: A point buys a second throw
    roll: lay_smoke
    inputs: who.luck=2
    dice: 1 2 3 4
    result: success
    state:
      who.luck: 1
    odds: {failure: 25/144}
  - name: The player may keep it
    roll: lay_smoke
    inputs: who.luck=2
    answers: use_luck=no
    dice: 1 2
    result: failure
    state:
      who.luck: 2
  - name: Luck can save a life
    roll: injury_save
    inputs: who.luck=1
    dice: 1 1 4 4
    state:
      who.wounds: 0
      who.luck: 0
