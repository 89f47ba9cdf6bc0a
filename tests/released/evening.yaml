# A Throwbook scene. Edit it as you like: comments and order are kept.
format: 1
rules: [classic-traveller]
with: [called-shots, ./house-rules]
things:
  mira:
    is: character
    DEX: 10
    skills:
      air_raft: 1
    wounds: 6
  jo:
    is: character
    wounds: 12
  raft:
    is: air_raft
    occupants: [mira, jo]
  car:
    is: ground_car
    occupants:
      - {is: character, dead: yes}
      - {is: character, wounds: 6}
    status: destroyed
  hunt:
    is: chase
    pursuer:
      is: afv
    quarry:
      is: tank
      breaches: 2
