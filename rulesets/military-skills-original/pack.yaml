format: 1
name: military-skills-original
title: Military skills, by the book
version: 1.0.0
description: Cover, observed fire, surprise and escape before the post expands them.
source: Classic Traveller Book 1, as the military skills post quotes it, and its figures for surprise and escape
original_of: military-skills
requires:
  - traveller-core
chapters:
  Surprise and reconnaissance: [encounters.rules]
  Buildings and demolitions: [cover.rules]
  Artillery: [observer.rules]
