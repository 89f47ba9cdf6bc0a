format: 1
examples:
  - name: Cover is -4
    roll: fire_at_defenders
    inputs: weapon=rifle target=bunker range=medium
    dice: 5 6
    result: miss
  - name: A 12 gets through it
    roll: fire_at_defenders
    inputs: weapon=rifle target=house range=medium
    dice: 6 6
    result: hit
  - name: Forward Observer 1 hits on a 7
    roll: observed_fire
    inputs: shot=2 who.skills.forward_observer=1
    dice: 3 4
    result: hit
  - name: No skill is -4
    roll: observed_fire
    inputs: shot=2
    dice: 6 6
    result: miss
  - name: The first shot misses
    roll: observed_fire
    inputs: shot=1 who.skills.forward_observer=3
    result: miss
  - name: A lead of 3 has surprise
    roll: surprise
    inputs: party.leader=yes party.tactics=yes party.military=yes
    dice: 3 3
    result: party
    state:
      party.has_surprise: yes
  - name: Battle dress against a crowd
    roll: surprise
    inputs: party.size=8 enemy.battle_dress=yes
    dice: 3 3
    result: enemy
    state:
      enemy.has_surprise: yes
  - name: A vehicle costs 1
    roll: surprise
    inputs: party.in_vehicle=yes
    dice: 6 3
    result: neither
  - name: Escape is 9+, with +2 at long range
    roll: escape
    inputs: range=long
    dice: 3 4
    result: success
  - name: A party with surprise gets away
    roll: escape
    inputs: range=close party.has_surprise=yes
    result: success
  - name: A side takes its size and skills from those who are able
    roll: surprise
    inputs: party.members=8 party.members.1.skills.leader=1 party.members.2.skills.tactics=1 party.members.2.dead=yes
    dice: 5 3
    result: party
    state:
      party.size: 7
      party.tactics: no
  - name: A dead gunner fires nothing
    roll: observed_fire
    inputs: shot=2 gunner.dead=yes
    refused: dead
