format: 1
examples:
  - name: Higher TL and a called shot make a support weapon heavy, and no more
    roll: vehicle_hit
    with: tech-penetration, called-shots
    inputs: weapon=ram_he target=afv called_shot=yes
    dice: 4 4
    result: electronics
