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

  # People
  - name: A UPP gives six characteristics, with A for 10
    roll: wound
    inputs: who.UPP=7A896C damage=1D
    dice: 3
    state:
      who.DEX: 10
      who.INT: 9
      who.SOC: 12
      who.wounds: 3
  - name: 18 wounds of 21 leave one awake
    roll: wound
    inputs: damage=3D
    dice: 6 6 6
    state:
      who.unconscious: no
  - name: 19 do not
    roll: wound
    inputs: who.wounds=1 damage=3D
    dice: 6 6 6
    state:
      who.unconscious: yes
      who.dead: no
  - name: 21 kill
    roll: wound
    inputs: who.wounds=3 damage=3D
    dice: 6 6 6
    state:
      who.dead: yes
  - name: No one is aboard two vehicles
    roll: wound
    things:
      kes: character
      rover: atv occupants=kes
      car: ground_car occupants=kes
      fight: encounter
    inputs: who=kes damage=1D
    dice: 1
    state:
      rover.occupants.1.wounds: 1
      car.occupants: []

  # Guns and wrecks
  - name: An autocannon fired from a vehicle takes Gunnery
    roll: attack
    with: vehicle-combat
    inputs: weapon=autocannon from=armored_car target=atv range=very_long who.skills.gunnery=2
    dice: 2 2 4 4
    result: electronics
  - name: Unmounted artillery takes Field Artillery
    roll: attack
    with: vehicle-combat
    inputs: weapon=artillery_piece range_DM=0 target=afv range=long who.skills.field_artillery=2
    dice: 3 3 4 4
    result: electronics
  - name: An artillery piece is the cannon of a tank
    roll: check_gun
    inputs: weapon=artillery_piece from=tank from.main_weapon_disabled=yes
    refused: main weapon
  - name: A Weapon hit takes the last named gun, and spares the cannon
    roll: surface_damage
    with: vehicle-combat
    inputs: weapon=pgmp target=tank target.armament=artillery_piece,autocannon,lmg
    dice: 5 6
    result: weapon
    state:
      target.weapons: 2
      target.armament.1.disabled: no
      target.armament.2.disabled: no
      target.armament.3.disabled: yes
      target.armament.3.mounted: yes
  - name: A lost gun cannot be fired by naming its type
    roll: check_gun
    inputs: weapon=autocannon from=armored_car from.armament=autocannon,lmg from.main_weapon_disabled=yes
    refused: has lost
  - name: Nothing is fired from a destroyed vehicle
    roll: check_gun
    inputs: weapon=rifle from=atv from.status=destroyed
    refused: destroyed
  - name: A destroyed boat is sunk
    roll: critical_damage
    with: vehicle-combat
    inputs: target=motorboat
    dice: 6 1 1
    result: destroyed
    state:
      target.sunk: yes

  # Ranges
  - name: A new range is remembered
    roll: note_range
    things:
      fight: encounter
    inputs: here=rover there=car range=short
    state:
      fight.contacts.1.range: short
  - name: It holds both ways
    roll: note_range
    things:
      fight: encounter contacts=1 contacts.1.ends=rover,car contacts.1.range=long
    inputs: here=car there=rover range=short
    state:
      fight.contacts.1.range: short
