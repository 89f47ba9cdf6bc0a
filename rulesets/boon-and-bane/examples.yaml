format: 1
examples:
  - name: A boon keeps the 3 and the 4
    roll: lay_smoke
    inputs: boon=yes
    dice: 1 3 4
    result: success
    odds: {success: 29/36}
  - name: A bane keeps the 2 and the 4
    roll: lay_smoke
    inputs: bane=yes
    dice: 2 6 4
    result: failure
    odds: {success: 23/72}
  - name: Together they cancel
    roll: lay_smoke
    inputs: boon=yes bane=yes
    dice: 3 4
    result: success
    odds: {success: 7/12}
