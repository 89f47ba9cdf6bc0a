# Two smugglers run from a police patrol, both in Air/Rafts.
format: 1
rules: [classic-traveller]
with: []
things:
  # The smugglers
  mira:
    is: character
    DEX: 10
    skills: {air_raft: 1}
  jo:
    is: character
    skills: {electronics: 2, mechanic: 1}
  raft:
    is: air_raft
    moving_fast: yes
    occupants: [mira, jo]   # the first one flies

  # The police
  pilot:
    is: character
    skills: {air_raft: 1}
  cop:
    is: character
    skills: {autorifle: 2}
  patrol:
    is: air_raft
    moving_fast: yes
    occupants: [pilot, cop]

  hunt:
    is: chase
    pursuer: patrol
    quarry: raft
    range: long
