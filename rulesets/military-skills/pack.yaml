format: 1
name: military-skills
title: Military skills
version: 1.0.0
description: Engineering, reconnaissance, demolitions, artillery, observers and mines.
source: '"Expanded Rules for Military Skills from CT Book 4 Mercenary", Robert Weaver, Ancient Faith in the Far Future, 4 July 2017'
requires:
  - military-skills-original
chapters:
  Surprise and reconnaissance: [reconnaissance.rules]
  Buildings and demolitions: [structures.rules, demolitions.rules]
  Combat engineering: [engineering.rules]
  Artillery: [artillery.rules]
  Mines: [lay_mines, clear_mines, mines.rules]
