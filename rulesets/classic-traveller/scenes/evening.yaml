# Four mercenaries in an ATV and a G-Carrier, against two armoured cars and a squad in a bunker behind a minefield.
format: 1
rules: [classic-traveller]
with: [personal-combat]
things:
  # The mercenaries
  kane:
    is: character
    title: Sgt. Kane
    UPP: 9A8875
    weapon: autorifle
    body_armor: cloth
    skills: {autorifle: 2, atv: 1}
  dov:
    is: character
    UPP: B89654
    weapon: ram_heap
    body_armor: cloth
    skills: {ram: 1, demolitions: 2, combat_engineering: 1}
  mira:
    is: character
    UPP: 6B7A87
    weapon: smg
    skills: {air_raft: 2, recon: 1}
  jo:
    is: character
    UPP: 787B96
    skills: {gunnery: 2, electronics: 2}
  rover:
    is: atv
    occupants: [kane, dov]   # the first one drives
  carrier:
    is: g_carrier
    armament: [{is: autocannon, mounted: yes}]
    occupants: [mira, jo]

  # The garrison
  car1:
    is: armored_car
    TL: 7
    armament: [{is: autocannon, mounted: yes}]
    occupants: [{is: character}, {is: character, skills: {gunnery: 1}}]
  car2:
    is: armored_car
    TL: 7
    armament: [{is: autocannon, mounted: yes}]
    occupants: [{is: character}, {is: character, skills: {gunnery: 1}}]
  squad1: {is: character, weapon: assault_rifle, body_armor: jack, skills: {assault_rifle: 1}}
  squad2: {is: character, weapon: assault_rifle, body_armor: jack, skills: {assault_rifle: 1}}
  squad3: {is: character, weapon: assault_rifle, body_armor: jack, skills: {assault_rifle: 1}}
  squad4: {is: character, weapon: assault_rifle, body_armor: jack, skills: {assault_rifle: 1}}
  squad5: {is: character, weapon: assault_rifle, body_armor: jack, skills: {assault_rifle: 1}}
  squad6: {is: character, weapon: assault_rifle, body_armor: jack, skills: {assault_rifle: 1}}
  squad7: {is: character, weapon: assault_rifle, body_armor: jack, skills: {assault_rifle: 1}}
  squad8: {is: character, weapon: assault_rifle, body_armor: jack, skills: {assault_rifle: 1}}
  fort:
    is: bunker
    TL: 7
    occupants: [squad]
  mines:
    is: minefield
    TL: 7
    layer_CE: 1
  garrison:
    is: side
    members: [squad]
    size: 8
    military: yes
groups:
  squad: [squad1, squad2, squad3, squad4, squad5, squad6, squad7, squad8]
