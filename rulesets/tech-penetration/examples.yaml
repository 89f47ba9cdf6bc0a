format: 1
examples:
  - name: A TL 9 laser counts as a support weapon on a TL 6 ATV
    roll: vehicle_hit
    inputs: weapon=laser_rifle target=atv
    dice: 4 4
    result: electronics
  - name: A TL 12 gauss rifle is not piercing, and stays small arms
    roll: vehicle_hit
    inputs: weapon=gauss_rifle target=atv
    result: no_effect
  - name: A TL 5 submachine gun cannot hurt a TL 8 Air/Raft
    roll: vehicle_hit
    inputs: weapon=smg target=air_raft
    result: no_effect
  - name: Above heavy, a hit destroys
    roll: vehicle_hit
    inputs: weapon=fgmp target=afv
    dice: 1 1
    result: destroyed
