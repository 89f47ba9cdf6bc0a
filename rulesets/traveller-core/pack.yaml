format: 1
name: traveller-core
title: Traveller core
version: 1.0.0
description: Characters, skills, ranges, vehicles and weapons.
source: Figures from Classic Traveller Books 1, 3 and 4
chapters:
  People: [characters.rules, encounter.rules]
  Vehicles: [vehicles.rules, vehicle-presets.rules]
  Weapons: [weapons.rules, weapon-presets.rules]
