format: 1
examples:
  - name: A TL 5 submachine gun can hurt an Air/Raft again
    roll: vehicle_hit
    inputs: weapon=smg target=air_raft
    dice: 3 3
    result: device
  - name: Armour still gains from its TL
    roll: vehicle_hit
    inputs: weapon=lag_he target=g_carrier target.TL=9
    result: no_effect
