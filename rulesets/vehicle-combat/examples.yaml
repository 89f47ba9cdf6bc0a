format: 1
examples:
  # Hitting
  - name: Skill 1 and medium range make a 5 into a hit
    roll: attack
    inputs: weapon=autorifle target=air_raft range=medium who.skills.autorifle=1
    dice: 2 3 1 1
    result: bounced_off
    odds: {miss: 1/6}
  - name: A fast target is at -2
    roll: attack
    inputs: weapon=rifle target=ground_car target.moving_fast=yes range=medium
    dice: 4 5
    result: miss
  - name: A high aircraft is at -4
    roll: attack
    inputs: weapon=rifle target=biplane target.altitude=high range=medium
    dice: 5 6
    result: miss
  - name: High and fast needs a tracking weapon
    roll: attack
    inputs: weapon=rifle target=jet target.altitude=high range=medium
    refused: tracking
  - name: Position gives +2
    roll: attack
    inputs: weapon=rifle target=atv range=medium from=ground_car from.position=attack
    dice: 3 3
    result: no_effect
  - name: Evading gives -2
    roll: attack
    inputs: weapon=rifle target=atv target.position=evade range=medium
    dice: 4 5
    result: miss

  # The matrix
  - name: A support weapon on light armour goes inside
    roll: vehicle_hit
    inputs: weapon=pgmp target=atv
    dice: 4 4
    result: electronics
    state:
      target.electronics_damaged: yes
  - name: A heavy weapon on light armour is critical
    roll: vehicle_hit
    inputs: weapon=fgmp target=atv
    dice: 3 1 2 3 4 5 6
    result: all_crew
    state:
      target.occupants.1.wounds: 21
  - name: A heavy weapon destroys soft skin, and DEX 10 helps one to bail out
    roll: vehicle_hit
    inputs: weapon=fgmp target=ground_car target.occupants=2 target.occupants.1.DEX=10
    dice: 4 4 1 2 3 4 5 6 4 5
    result: destroyed
    state:
      target.occupants.1.wounds: 21
      target.occupants.2.dead: yes

  # Surface Damage
  - name: A pistol rolls at -2
    roll: surface_damage
    inputs: weapon=revolver target=ground_car
    dice: 4 4
    result: device
    state:
      target.devices_lost: 1
  - name: The first locomotion hit halves the speed
    roll: surface_damage
    inputs: weapon=rifle target=ground_car
    dice: 4 4
    result: locomotion
    state:
      target.speed: 50
  - name: The second stops the car
    roll: surface_damage
    inputs: weapon=rifle target=ground_car target.locomotion_hits=1
    dice: 4 5
    result: locomotion
    state:
      target.immobile: yes
  - name: A third does nothing
    roll: surface_damage
    inputs: weapon=rifle target=ground_car target.locomotion_hits=2
    dice: 4 5
    result: locomotion
    state:
      target.locomotion_hits: 2
  - name: Grav lift is immune
    roll: surface_damage
    inputs: weapon=rifle target=air_raft
    dice: 4 4
    result: locomotion
    state:
      target.locomotion_hits: 0
  - name: A twin flies on with one engine
    roll: surface_damage
    inputs: weapon=rifle target=fixed_wing
    dice: 4 4
    result: locomotion
    state:
      target.altitude: low
  - name: Losing both engines is -2 to land, and DEX 10 is +2
    roll: surface_damage
    inputs: weapon=rifle target=fixed_wing target.locomotion_hits=1 target.occupants.1.DEX=10
    dice: 4 4 4 4
    result: locomotion
    state:
      target.altitude: landed
      target.status: operational
  - name: A breach breaks a seal
    roll: surface_damage
    inputs: weapon=rifle target=speeder
    dice: 5 5
    result: breach
    state:
      target.seal_lost: yes
  - name: The fourth breach sinks a boat
    roll: surface_damage
    inputs: weapon=rifle target=motorboat target.breaches=3
    dice: 5 5 3
    result: breach
    state:
      target.sinks_in: 3
  - name: A car has nothing to breach
    roll: surface_damage
    inputs: weapon=rifle target=ground_car
    dice: 5 5
    result: breach
    state:
      target.breaches: 0
  - name: A weapon hit spares the cannon
    roll: surface_damage
    inputs: weapon=pgmp target=afv
    dice: 5 6
    result: weapon
    state:
      target.weapons_disabled: 1
      target.main_weapon_disabled: no
  - name: A car has no weapon to lose
    roll: surface_damage
    inputs: weapon=rifle target=ground_car
    dice: 5 6
    result: weapon
    state:
      target.weapons_disabled: 0
  - name: A 12 goes inside
    roll: surface_damage
    inputs: weapon=rifle target=air_raft
    dice: 6 6 4 4
    result: electronics

  # Internal Damage
  - name: A transmission hit stops an ATV
    roll: internal_damage
    inputs: target=atv
    dice: 2 3
    result: transmission
    state:
      target.immobile: yes
  - name: It leaves an Air/Raft going up and down
    roll: internal_damage
    inputs: target=air_raft
    dice: 1 1
    result: transmission
    state:
      target.up_and_down_only: yes
  - name: An aircraft lands on 11+, and a 10 crashes
    roll: internal_damage
    inputs: target=biplane
    dice: 1 1 5 5 5
    result: transmission
    state:
      target.status: destroyed
      target.occupants.1.dead: yes
  - name: One of three is picked, and takes 3D
    roll: internal_damage
    inputs: target=atv target.occupants=3
    dice: 3 3 1 2 1 2 3
    result: crew
    state:
      target.occupants.1.wounds: 0
      target.occupants.2.wounds: 6
  - name: A main weapon hit reaches the cannon
    roll: internal_damage
    inputs: target=afv
    dice: 5 5
    result: main_weapon
    state:
      target.main_weapon_disabled: yes
  - name: An ATV has no main weapon
    roll: internal_damage
    inputs: target=atv
    dice: 5 5
    result: main_weapon
    state:
      target.main_weapon_disabled: no
  - name: END 8 saves on a 7, and the raft lands on a 10
    roll: internal_damage
    inputs: target=air_raft target.occupants.1.END=8
    dice: 5 6 3 4 5 5
    result: power_plant
    state:
      target.status: disabled
      target.occupants.1.wounds: 0
      target.altitude: landed
  - name: A 12 is critical
    roll: internal_damage
    inputs: target=atv
    dice: 6 6 4 1 2 3 4 5 6
    result: all_crew

  # Critical Damage and landings
  - name: A low Air/Raft falls for 3D, after the save
    roll: critical_damage
    inputs: target=air_raft
    dice: 1 3 4 1 2 3 1 2 3
    result: knocked_out
    state:
      target.occupants.1.wounds: 12
      target.altitude: landed
  - name: A ship sinks in 1D rounds
    roll: critical_damage
    inputs: target=steamship
    dice: 2 4 4 5
    result: knocked_out
    state:
      target.sinks_in: 5
  - name: A pilot with skill 2 lands on a 6
    roll: forced_landing
    inputs: target=biplane need=8 target.occupants.1.skills.winged_craft=2
    dice: 3 3
    result: success
  - name: With no one alive, it crashes without a throw
    roll: forced_landing
    inputs: target=biplane need=8 target.occupants.1.dead=yes
    dice: 3
    result: failure

  # Chases
  - name: An Air/Raft gains a band on a 6
    roll: chase_move
    inputs: vehicle=air_raft
    dice: 3 3
    result: success
    odds: {success: 13/18}
  - name: Damaged electronics cancel its speed
    roll: chase_move
    inputs: vehicle=air_raft vehicle.electronics_damaged=yes
    dice: 3 4
    result: failure
  - name: A tracked ATV is at -2
    roll: chase_move
    inputs: vehicle=tracked_atv
    dice: 4 5
    result: failure
  - name: Each breach is -1 to steer
    roll: chase_move
    inputs: vehicle=motorboat vehicle.breaches=2
    dice: 4 5
    result: failure
  - name: DEX 10 wins position on an 8
    roll: chase_position
    inputs: vehicle=ground_car vehicle.occupants.1.DEX=10 aim=evade
    dice: 4 4
    result: success
    state:
      vehicle.position: evade
  - name: The pursuer closes, and the quarry fails to open
    roll: chase_round
    inputs: chase.pursuer=ground_car chase.quarry=atv
    dice: 4 4 3 4
    result: short
  - name: Past very long range the quarry is away
    roll: chase_round
    inputs: chase.pursuer=ground_car chase.quarry=atv chase.range=very_long pursuer_tries=hold
    dice: 4 4
    result: escaped
    state:
      chase.escaped: yes
  - name: A speeder leaves at will
    roll: chase_round
    inputs: chase.pursuer=air_raft chase.quarry=speeder
    result: escaped
  - name: Both sides also throw for position
    roll: chase_round
    inputs: chase.pursuer=ground_car chase.quarry=atv pursuer_aim=attack quarry_aim=evade
    dice: 4 4 4 4 5 5 4 5
    result: medium
    state:
      chase.pursuer.position: attack
      chase.quarry.position: none
  - name: A chase stops at the escape
    roll: run_chase
    inputs: chase.pursuer=ground_car chase.quarry=atv chase.range=long
    dice: 1 1 6 6 1 1 6 6
    result: escaped
  - name: A car moves its 4 bands
    roll: tactical_move
    inputs: vehicle=ground_car bands=4
    result: 4
    state:
      vehicle.bands_moved: 4
  - name: At half speed it has only 2
    roll: tactical_move
    inputs: vehicle=ground_car vehicle.locomotion_hits=1 bands=3
    refused: 2 more
  - name: A boat goes under when its rounds are up
    roll: end_round
    inputs: vehicles=motorboat vehicles.1.sinks_in=1
    result: done
    state:
      vehicles.1.sunk: yes

  # Repairs
  - name: Locomotion is Mechanic 8+
    roll: repair_locomotion
    inputs: target=atv target.locomotion_hits=2 who.skills.mechanic=1
    dice: 3 4
    result: success
    state:
      target.locomotion_hits: 1
  - name: A breach is Mechanic 6+
    roll: repair_breach
    inputs: target=atv target.breaches=1 who.skills.mechanic=1
    dice: 2 3
    result: success
    state:
      target.seal_lost: no
  - name: A patch needs no throw, and stops the sinking
    roll: repair_breach
    inputs: target=motorboat target.breaches=4 target.sinks_in=2 patch=yes
    result: success
    state:
      target.sinking: no
  - name: A weapon is Gunnery 8+
    roll: repair_weapon
    inputs: target=afv target.weapons_disabled=1 who.skills.gunnery=1
    dice: 3 4
    result: success
    state:
      target.weapons_disabled: 0
  - name: The main weapon is Gunnery 10+
    roll: repair_main_weapon
    inputs: target=afv target.main_weapon_disabled=yes who.skills.gunnery=1
    dice: 4 5
    result: success
    state:
      target.main_weapon_disabled: no
  - name: Electronics is Electronics 8+
    roll: repair_electronics
    inputs: target=air_raft target.electronics_damaged=yes who.skills.electronics=1
    dice: 3 4
    result: success
    state:
      target.electronics_damaged: no
  - name: A transmission is Mechanic 10+, and INT 10 helps
    roll: repair_transmission
    inputs: target=atv target.transmission_damaged=yes who.skills.mechanic=1 who.INT=10
    dice: 4 4
    result: success
    state:
      target.immobile: no
  - name: A power plant is mended in a workshop
    roll: repair_power_plant
    inputs: target=atv target.status=disabled target.power_plant_damaged=yes workshop=yes need=9
    dice: 4 5
    result: success
    state:
      target.status: operational
  - name: It cannot be mended in the field
    roll: repair_power_plant
    inputs: target=atv target.status=disabled target.power_plant_damaged=yes
    refused: in the field
  - name: What a mine disabled is mended like a transmission
    roll: repair_transmission
    inputs: target=atv target.status=disabled target.mine_damaged=yes
    dice: 5 5
    result: success
    state:
      target.status: operational
  - name: A wreck is beyond repair
    roll: repair_breach
    inputs: target=atv target.breaches=1 target.status=knocked_out
    refused: beyond repair

  # The dead and the unconscious
  - name: The unconscious repair nothing
    roll: repair_breach
    inputs: who.wounds=19 target=atv target.breaches=1
    refused: unconscious
  - name: The next one aboard takes the wheel
    roll: chase_move
    inputs: vehicle=atv vehicle.occupants=2 vehicle.occupants.1.wounds=19 vehicle.occupants.2.skills.atv=2
    dice: 3 3
    result: success
  - name: The unconscious still throw to avoid injury
    roll: injury_save
    inputs: who.unconscious=yes
    dice: 4 4
    result: success
  - name: They cannot bail out
    roll: vehicle_hit
    inputs: weapon=fgmp target=ground_car target.occupants.1.unconscious=yes
    result: destroyed
    state:
      target.occupants.1.dead: yes
  - name: A pilot who is mortally wounded in this roll still lands
    roll: internal_damage
    inputs: target=air_raft target.occupants.1.wounds=18
    dice: 5 6 1 1 1 1 1 5 5
    result: power_plant
    state:
      target.status: disabled
      target.occupants.1.dead: yes
  - name: A flyer with no one able aboard crashes when the round ends
    roll: end_round
    things:
      raft: air_raft occupants.1.unconscious=yes
    dice: 5
    state:
      raft.status: destroyed
      raft.altitude: landed

  # Aircraft and chases
  - name: With aircraft_DM, an Air/Raft is an aircraft
    roll: attack
    inputs: weapon=rifle target=air_raft range=medium aircraft_DM=-3
    dice: 5 5
    result: miss
  - name: A car is not
    roll: attack
    inputs: weapon=rifle target=ground_car range=medium aircraft_DM=-3
    refused: not in the air
  - name: A car at half speed is slow
    roll: chase_move
    inputs: vehicle=ground_car vehicle.locomotion_hits=1
    dice: 4 5
    result: failure
  - name: A jet closes without dice
    roll: chase_round
    inputs: chase.pursuer=jet chase.quarry=air_raft chase.range=very_long
    result: long
  - name: A chase with a wreck is over
    roll: chase_round
    inputs: chase.pursuer=atv chase.quarry=atv chase.quarry.status=knocked_out
    refused: over

  # What a scene knows
  - name: The gun, the vehicle and the range of the chase are filled in
    roll: attack
    things:
      kes: character weapon=rifle
      rover: atv occupants=kes position=attack
      car: atv
      hunt: chase pursuer=rover quarry=car range=long
    inputs: who=kes target=car
    dice: 3 4
    result: no_effect
    state:
      range: long
      from.position: attack
  - name: With no gun in hand it is the vehicle's, at the range last known
    roll: attack
    things:
      rover: atv armament=autocannon
      car: atv
      fight: encounter contacts=1 contacts.1.ends=rover,car contacts.1.range=long
    inputs: who=rover.occupants.1 target=car
    dice: 2 2 4 4
    result: electronics
    state:
      range: long
  - name: No one shoots at a quarry that has escaped
    roll: attack
    things:
      kes: character weapon=rifle
      rover: atv occupants=kes
      car: atv
      hunt: chase pursuer=rover quarry=car escaped=yes
    inputs: who=kes target=car
    refused: escaped
  - name: Two bands make long range short
    roll: tactical_move
    things:
      rover: atv
      car: atv
      fight: encounter contacts=1 contacts.1.ends=rover,car contacts.1.range=long
    inputs: vehicle=rover bands=2
    state:
      fight.contacts.1.range: short
  - name: The round ends for every vehicle, and is counted
    roll: end_round
    things:
      rover: atv bands_moved=2
      car: atv position=evade
      fight: encounter
    state:
      rover.bands_moved: 0
      car.position: none
      fight.round: 2
  - name: Those who got out leave when the round ends
    roll: end_round
    things:
      rover: atv occupants=2 occupants.1.dead=yes occupants.2.wounds=5 getting_out=yes
    state:
      rover.occupants.1.dead: yes
      rover.dismounted.1.wounds: 5
  - name: Only an occupant can get out
    roll: dismount
    result: already_on_foot
  - name: Whoever dismounts is as far off as the vehicle
    roll: dismount
    things:
      kes: character weapon=rifle
      rover: atv occupants=kes
      car: atv
      fight: encounter contacts=1 contacts.1.ends=rover,car contacts.1.range=long
    inputs: who=kes
    state:
      rover.occupants: []
      fight.contacts.2.ends: [kes,car]
      fight.contacts.2.range: long
  - name: A chase leaves other ranges behind
    roll: chase_round
    things:
      rover: atv
      fight: encounter contacts=1 contacts.1.ends=rover,sentry
    inputs: chase.pursuer=rover chase.quarry=atv
    dice: 1 1 1 1
    state:
      fight.contacts: []
