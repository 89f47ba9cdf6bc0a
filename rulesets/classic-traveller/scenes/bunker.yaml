# An engineer prepares a bunker, and a mercenary team takes it.
format: 1
rules: [classic-traveller]
with: []
things:
  # The defence
  engineer:
    is: character
    skills: {combat_engineering: 2}
  fort:
    is: bunker
    TL: 7
  mines:
    is: minefield
    TL: 7
    active: no   # not laid yet

  # The assault
  scout:
    is: character
    skills: {recon: 2, forward_observer: 1}
  battery:
    is: character
    skills: {field_artillery: 2}
  sapper:
    is: character
    skills: {demolitions: 3, combat_engineering: 1}
