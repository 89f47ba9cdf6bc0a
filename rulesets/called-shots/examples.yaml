format: 1
examples:
  - name: Tactics 1 and INT 9 find the weak spot on an 8
    roll: find_weak_spot
    inputs: target=afv who.skills.tactics=1 who.INT=9
    dice: 4 4
    result: success
    state:
      target.weak_spot_known: yes
  - name: At -2, a support weapon counts as heavy
    roll: attack
    inputs: weapon=lag_he target=afv range=medium called_shot=yes target.weak_spot_known=yes
    dice: 4 5 4 4
    result: electronics
  - name: The weak spot must be known
    roll: attack
    inputs: weapon=lag_he target=afv range=medium called_shot=yes
    refused: find_weak_spot
  - name: Long range is too far
    roll: attack
    inputs: weapon=lag_he target=afv range=long called_shot=yes target.weak_spot_known=yes
    refused: tracking
