format: 1
name: personal-combat
title: Personal combat
version: 1.0.0
description: Shooting at people, body armour, wounds on the characteristics, recovery and morale.
source: Figures from Classic Traveller Book 1 (1981, with errata) and Book 4
requires:
  - military-skills
chapters:
  Shooting at people: [shooting-people.rules, weapons-and-armour.rules]
  Wounds and morale: [wound, wounds.rules, morale.rules]
