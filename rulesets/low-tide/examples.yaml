format: 1
examples:
  - name: Each of three dice misses two times in three
    roll: search
    inputs: who=pip
    answers: wade=no
    odds: {failure: 8/27}
  - name: Wading costs a soaking
    roll: search
    dice: 1 4  5 2
    result: success
    state:
      who.soakings: 1
  - name: The curio is a bottle
    roll: draw
    dice: 6  1  1
    result: curio
    odds: {curio: 1/6}
  - name: The curio is a key
    roll: draw
    dice: 6  4  2 3 3
    state:
      who.coins: 5
  - name: The last soaking ends the day, with a doll
    roll: day
    inputs: who.soakings=2
    dice: 1 1  6 1  6  6 2  1
    result: 5
