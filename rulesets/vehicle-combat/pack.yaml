format: 1
name: vehicle-combat
title: Vehicle combat
version: 1.0.0
description: Chases, hits, damage and repairs, from the updated post.
source: '"Quick and Dirty Classic Traveller vehicle combat - UPDATED", spacecockroach.blogspot.com, 2 September 2017'
requires:
  - traveller-core
chapters:
  Shooting at vehicles: [attack.rules]
  Vehicle damage: [damage.rules, effects.rules]
  Movement and chases: [movement.rules, chases.rules]
  Repairs: [repairs.rules]
