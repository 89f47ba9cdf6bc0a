format: 1
name: military-skills-original
title: Military skills, by the book
version: 1.0.0
description: Cover, observed fire, surprise and escape before the post expands them.
source: Classic Traveller Book 1, as the military skills post quotes it, and its figures for surprise and escape
requires:
  - traveller-core
