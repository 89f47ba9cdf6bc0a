format: 1
name: tech-penetration
title: Technology and penetration
version: 1.0.0
description: Optional rule. A gap in tech level moves a weapon one category up or down.
source: '"Quick and Dirty Classic Traveller vehicle combat - UPDATED", spacecockroach.blogspot.com, 2 September 2017'
requires:
  - vehicle-combat
