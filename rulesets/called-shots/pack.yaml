format: 1
name: called-shots
title: Called shots
version: 1.0.0
description: Optional rule. Aim at a known weak spot to move a weapon one category up.
source: '"Quick and Dirty Classic Traveller vehicle combat - UPDATED", spacecockroach.blogspot.com, 2 September 2017'
requires:
  - vehicle-combat
chapters:
  Shooting at vehicles: [called-shots.rules]
