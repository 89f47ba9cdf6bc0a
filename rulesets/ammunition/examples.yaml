format: 1
examples:
  - name: A miss uses a round
    roll: attack
    inputs: weapon=rifle target=atv range=medium
    dice: 1 1
    result: miss
    state:
      weapon.rounds: 19
  - name: A burst uses four
    roll: fire_at_defenders
    inputs: weapon=smg target=bunker range=medium
    dice: 1 1
    result: miss
    state:
      weapon.rounds: 16
  - name: Three rounds do not make a burst
    roll: attack
    inputs: weapon=autorifle weapon.rounds=3 target=atv range=medium
    refused: reloading
