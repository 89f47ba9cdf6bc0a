format: 1
examples:
  - name: A natural 12 succeeds at -9
    roll: lay_smoke
    dm: -9
    dice: 6 6
    result: success
    odds: {success: 1/36}
  - name: A natural 2 fails at +9
    roll: lay_smoke
    dm: 9
    dice: 1 1
    result: failure
    odds: {failure: 1/36}
  - name: A mine has no natural 12
    roll: walk_minefield
    inputs: team=1 team.1.skills.combat_engineering=5
    dice: 6 6
    result: not_triggered
