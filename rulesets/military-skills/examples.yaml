format: 1
examples:
  # Combat Engineering
  - name: Building records the engineer's skill
    roll: build_defenses
    inputs: target=bunker who.skills.combat_engineering=2
    dice: 3 3
    result: success
    state:
      target.builder_CE: 2
  - name: The post's own example, an 11, gives cover -7
    roll: bomb_proof
    inputs: target=bunker who.skills.combat_engineering=1
    dice: 5 5
    result: success
    state:
      target.cover: -7
  - name: A house cannot be bomb-proofed
    roll: bomb_proof
    inputs: target=house
    refused: civilian
  - name: Camouflage is 6+, and terrain raises it
    roll: camouflage
    inputs: target=bunker who.skills.combat_engineering=2 difficulty=1
    dice: 2 3
    result: success
    state:
      target.camouflage_CE: 2
  - name: Sensors are 4+
    roll: place_sensors
    inputs: who.skills.combat_engineering=2 target.active=no
    dice: 1 1
    result: success
    state:
      target.layer_CE: 2
      target.active: yes
  - name: Disabling them is against their layer
    roll: disable_sensors
    inputs: who.skills.combat_engineering=2 target.layer_CE=1
    dice: 3 4
    result: success
    state:
      target.active: no
  - name: Laying mines records the skill
    roll: lay_mines
    inputs: who.skills.combat_engineering=2 target.active=no
    dice: 3 3
    result: success
    state:
      target.layer_CE: 2
      target.active: yes
  - name: Clearing them is against their layer
    roll: clear_mines
    inputs: who.skills.combat_engineering=2 target.layer_CE=1
    dice: 3 4
    result: success
    state:
      target.active: no
  - name: An engineer spots with CE
    roll: spot_defenses
    inputs: target=bunker range=long who.skills.combat_engineering=2
    dice: 2 2
    result: success
    state:
      target.spotted: yes
  - name: Bomb-proofing counts against small arms
    roll: fire_at_defenders
    inputs: weapon=rifle target=bunker target.cover=-5 range=medium
    dice: 6 6
    result: miss

  # Reconnaissance
  - name: Recon 1 and medium range, less terrain and camouflage
    roll: spot_position
    inputs: target=bunker range=medium who.skills.recon=1 terrain_DM=-1 target.camouflage_CE=2
    dice: 2 3
    result: success
  - name: Counting is Recon 8+
    roll: count_group
    inputs: who.skills.recon=1
    dice: 3 4
    result: success
  - name: Sensors are found against their layer
    roll: detect_sensors
    inputs: who.skills.recon=1 target.layer_CE=2
    dice: 4 4
    result: failure
  - name: Nine people seem seven
    roll: mask_group
    inputs: who.skills.recon=2 size=9
    dice: 3 4
    result: 7
  - name: The party remembers it
    roll: mask_group
    inputs: who.skills.recon=2 party.size=9
    dice: 3 4
    result: 7
    state:
      party.effective_size: 7
  - name: Recon counts for both sides in surprise
    roll: surprise
    inputs: who.skills.recon=2 enemy_scout.skills.recon=1
    dice: 5 3
    result: party
  - name: Recon helps an escape
    roll: escape
    inputs: range=medium who.skills.recon=2
    dice: 3 3
    result: success

  # Demolitions
  - name: A margin of 2 takes 2 off the cover
    roll: reduce_cover
    inputs: target=bunker target.TL=7 explosive_TL=9 who.skills.demolitions=1 target.builder_CE=1
    dice: 4 5
    result: success
    state:
      target.cover: -2
  - name: A house comes down on 7+
    roll: demolish
    inputs: target=house who.skills.demolitions=1
    dice: 3 3
    result: success
    state:
      target.demolished: yes

  # Artillery
  - name: A hit, and then a damaging shell
    roll: shell_structure
    inputs: target=bunker caliber=medium who.skills.field_artillery=2 target.builder_CE=1
    dice: 3 4 3 3
    result: damaged
    state:
      target.DP: 7
  - name: A 7 misses
    roll: shell_structure
    inputs: target=bunker caliber=medium
    dice: 3 4
    result: miss
  - name: A shed has 1 DP
    roll: damage_structure
    inputs: target=shed caliber=heavy
    dice: 2 3
    result: collapsed
    state:
      target.demolished: yes
  - name: A light shell needs the full 8
    roll: damage_structure
    inputs: target=shed caliber=light
    dice: 3 4
    result: no_effect
  - name: Field Artillery 2 against cover -4 hits on a 10
    roll: shell_defenders
    inputs: target=bunker who.skills.field_artillery=2
    dice: 5 5
    result: hit
  - name: And misses on a 9
    roll: shell_defenders
    inputs: target=bunker who.skills.field_artillery=2
    dice: 4 5
    result: miss
  - name: Smoke is 7+
    roll: lay_smoke
    inputs: who.skills.field_artillery=1
    dice: 3 3
    result: success
  - name: Gas is 7+
    roll: lay_gas
    inputs: who.skills.field_artillery=1
    dice: 2 3
    result: failure
  - name: The gunner adds to the observer
    roll: observed_fire
    inputs: shot=2 who.skills.forward_observer=1 gunner.skills.field_artillery=2 target=bunker target.builder_CE=1 caliber=heavy
    dice: 3 3 2 3
    result: damaged
  - name: A battalion gets two corrections
    roll: abstract_corrections
    inputs: who.skills.forward_observer=1 unit=battalion
    dice: 3 4 3 3
    result: 1

  # Mines
  - name: A mine goes off and disables an ATV
    roll: cross_minefield
    inputs: target=atv field.TL=6 field.layer_CE=1
    dice: 3 4 3 3 4
    result: disabled
    state:
      target.status: disabled
      target.occupants.1.wounds: 4
  - name: An engineer aboard finds the way
    roll: cross_minefield
    inputs: target=atv field.TL=6 target.occupants.1.skills.combat_engineering=1
    dice: 4 4
    result: not_triggered
  - name: An Air/Raft flies over
    roll: cross_minefield
    inputs: target=air_raft field.TL=6
    result: not_triggered
  - name: Soft skin is +4
    roll: mine_effect
    inputs: target=ground_car field.TL=5
    dice: 3 4 2
    result: destroyed
    state:
      target.status: destroyed
  - name: Heavy armour shrugs off a 7
    roll: mine_effect
    inputs: target=afv field.TL=6
    dice: 3 4
    result: no_effect
  - name: One of the team takes 6D
    roll: walk_minefield
    inputs: team=3 field.layer_CE=1
    dice: 3 4 3 1 2 3 4 5 6
    result: triggered
    state:
      team.3.wounds: 21
  - name: An engineer leads them through
    roll: walk_minefield
    inputs: team=2 team.2.skills.combat_engineering=1
    dice: 4 4
    result: not_triggered
  - name: A cleared field is safe
    roll: walk_minefield
    inputs: team=2 field.active=no
    result: not_triggered
  - name: An unconscious engineer finds no way
    roll: cross_minefield
    inputs: target=atv field.TL=6 target.occupants=2 target.occupants.2.skills.combat_engineering=1 target.occupants.2.unconscious=yes
    dice: 4 4 1 1
    result: no_effect
  - name: A wreck crosses nothing
    roll: cross_minefield
    inputs: target=atv target.status=knocked_out field.TL=6
    refused: wreck

  # Second tries, and what a scene knows
  - name: Worse bomb-proofing leaves the cover as it was
    roll: bomb_proof
    inputs: target=bunker target.cover=-7
    dice: 4 4
    result: success
    state:
      target.cover: -7
  - name: So with building
    roll: build_defenses
    inputs: target=bunker target.builder_CE=2
    dice: 4 4
    result: success
    state:
      target.builder_CE: 2
  - name: And with camouflage
    roll: camouflage
    inputs: target=bunker target.camouflage_CE=2
    dice: 4 4
    result: success
    state:
      target.camouflage_CE: 2
  - name: The dead lay no smoke
    roll: lay_smoke
    inputs: who.dead=yes
    refused: dead
  - name: Observed fire counts its shots
    roll: observed_fire
    things:
      fort: bunker shots_observed=1
    inputs: target=fort caliber=heavy who.skills.forward_observer=1
    dice: 3 4 3 3
    result: damaged
    state:
      shot: 2
      fort.shots_observed: 2
  - name: A side has the Recon of its best member
    roll: escape
    inputs: range=medium party.members=2 party.members.2.skills.recon=2
    dice: 3 3
    result: success
