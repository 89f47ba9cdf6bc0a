format: 1
examples:
  - name: Skill, range and high DEX add up to 5
    roll: attack
    with: vehicle-combat
    inputs: weapon=autorifle target=atv range=medium who.skills.autorifle=1 who.DEX=10
    dice: 1 2
    result: no_effect
  - name: Low DEX costs 2
    roll: attack
    with: vehicle-combat
    inputs: weapon=rifle target=atv range=medium who.DEX=5
    dice: 4 5
    result: miss
  - name: A mounted weapon takes Gunnery, and no DEX DM
    roll: attack
    with: vehicle-combat
    inputs: weapon=rifle weapon.mounted=yes target=atv range=medium who.skills.gunnery=2 who.DEX=2
    dice: 3 3
    result: no_effect
  - name: A shotgun does not carry to very long range
    roll: check_reach
    inputs: weapon=shotgun range=very_long
    refused: very long range
