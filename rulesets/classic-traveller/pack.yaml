format: 1
name: classic-traveller
title: Classic Traveller
version: 1.0.0
description: Vehicle combat and military skills together. This is the default.
requires:
  - vehicle-combat
  - military-skills
chapters:
  Shooting at vehicles: []
  Vehicle damage: []
  Movement and chases: []
  Repairs: []
  Surprise and reconnaissance: []
  Buildings and demolitions: []
  Combat engineering: []
  Artillery: []
  Mines: []
  People: []
  Vehicles: []
  Weapons: []
