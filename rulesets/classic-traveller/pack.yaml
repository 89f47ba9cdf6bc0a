format: 1
name: classic-traveller
title: Classic Traveller
version: 1.0.0
description: Vehicle combat and military skills together. This is the default.
requires:
  - vehicle-combat
  - military-skills
