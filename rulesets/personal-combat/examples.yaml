format: 1
examples:
  # Shooting
  - name: Cloth is -3 against a rifle
    roll: shoot
    inputs: weapon=rifle range=medium target.body_armor=cloth
    dice: 5 5
    result: miss
    odds: {miss: 11/12}
  - name: A bunker gives -4
    roll: shoot
    inputs: weapon=rifle range=medium behind=bunker
    dice: 4 4
    result: miss
  - name: A PGMP does 5D at very long range
    roll: shoot
    inputs: weapon=pgmp range=very_long
    dice: 4 4 1 1 1 1 1 3
    result: wounded
    state:
      target.lost.END: 5
  - name: A weapon without figures asks for them
    roll: shoot
    inputs: weapon=hmg range=medium range_DM=0
    refused: weapon.damage
  - name: A vehicle is no cover by itself
    roll: shoot
    things:
      car: ground_car
    inputs: weapon=rifle range=medium target=car.occupants.1
    dice: 2 2
    result: miss
  - name: Those inside a structure have its cover
    roll: shoot
    things:
      kes: character
      fort: bunker occupants=kes
    inputs: weapon=rifle range=medium target=kes
    dice: 4 4
    result: miss
  - name: No one is inside two structures
    roll: wound
    things:
      kes: character
      fort: bunker occupants=kes
      hut: shed occupants=kes
      fight: encounter
    inputs: who=kes damage=1D
    dice: 1 1
    state:
      hut.occupants: []
  - name: A shot at a structure is at one of those inside
    roll: fire_at_defenders
    inputs: weapon=rifle range=medium target=bunker target.occupants=2
    dice: 2 4 5 1 2 3 1
    result: hit
    state:
      target.occupants.1.wounds: 0
      target.occupants.2.lost.STR: 6
  - name: A shell needs its dice
    roll: shell_defenders
    inputs: target=bunker target.occupants=2
    refused: damage
  - name: With them, it wounds one of those inside
    roll: shell_defenders
    inputs: target=bunker target.occupants=2 damage=2D
    dice: 6 6 1 2 3 2
    result: hit
    state:
      target.occupants.1.lost.DEX: 5

  # Wounds
  - name: First blood falls whole on one characteristic, and the excess on another
    roll: shoot
    inputs: weapon=rifle range=medium
    dice: 3 3 3 3 4 2 2
    result: unconscious
    state:
      target.lost.DEX: 7
      target.lost.END: 3
      target.wounds: 10
      target.unconscious: yes
  - name: Three at 0 is death
    roll: shoot
    inputs: weapon=shotgun range=medium
    dice: 1 1 6 6 6 6 1 1
    result: dead
    state:
      target.wounds: 21
      target.dead: yes
  - name: A later wound goes die by die to the most left
    roll: wound
    inputs: who.lost.STR=1 damage=3D
    dice: 2 5 3
    state:
      who.lost.DEX: 5
      who.lost.END: 3
      who.lost.STR: 3
      who.wounds: 11
  - name: Its owner may choose
    roll: shoot
    inputs: weapon=body_pistol range=close target.lost.STR=1 target.lost.END=7
    answers: falls_on=STR
    dice: 5 4 5 2
    result: seriously_wounded
    state:
      target.lost.STR: 7
      target.lost.DEX: 1
  - name: A vehicle hit wounds in the same way
    roll: critical_damage
    with: vehicle-combat
    inputs: target=atv
    dice: 3 1 1 1 1 2 2 3 1
    result: all_crew
    state:
      target.occupants.1.lost.END: 7
      target.occupants.1.lost.STR: 1
      target.occupants.1.unconscious: yes
  - name: Lost points lower no DM
    roll: shoot
    inputs: weapon=rifle range=medium who.lost.DEX=6 target.STR=9
    dice: 2 3 1 1 1 1
    result: wounded
  - name: Wounds given by hand are spread evenly
    roll: wound
    inputs: who.wounds=4 damage=0
    state:
      who.lost.STR: 2
      who.lost.DEX: 1
      who.lost.END: 1
  - name: So are those taken off
    roll: wound
    things:
      kes: character lost.STR=2 lost.DEX=2 lost.END=2 wounds=6 wounds_placed=6
    inputs: who=kes who.wounds=2 damage=0
    state:
      who.lost.STR: 0
      who.lost.DEX: 1
      who.lost.END: 1

  # After the fight
  - name: One at 0 comes back halfway, rounded down
    roll: recover
    inputs: who.lost.STR=7 who.lost.DEX=2
    state:
      who.STR_left: 3
      who.DEX_left: 6
      who.wounds: 5
      who.unconscious: no
  - name: Two at 0 do not
    roll: recover
    inputs: who.lost.STR=7 who.lost.DEX=7
    state:
      who.wounds: 14
      who.unconscious: yes
  - name: In the next fight it is first blood again
    roll: wound
    things:
      kes: character lost.STR=2 wounds=2 wounds_placed=2 fight_over=yes
    inputs: who=kes damage=2D
    dice: 1 2 1
    state:
      who.lost.STR: 5
  - name: Everyone recovers when the fight ends
    roll: end_fight
    things:
      kes: character lost.END=4
      fight: encounter round=5
    state:
      kes.wounds: 2
      fight.round: 1

  # Morale
  - name: One down of five calls for no throw
    roll: morale
    inputs: side.size=5 side.down=1
    refused: quarter
  - name: A military unit with a tactical leader stands on a 4
    roll: morale
    inputs: side.members=4 side.military=yes side.members.2.skills.leader=1 side.members.2.skills.tactics=1 side.members.4.dead=yes
    dice: 2 2
    result: success
  - name: A dead leader and more than half down are -2 each
    roll: morale
    inputs: side.size=5 side.down=3 side.leader_dead=yes
    dice: 5 5
    result: failure
    odds: {success: 1/12}
