format: 1
name: vehicle-combat-original
title: Vehicle combat, first version (reconstructed)
version: 1.0.0
description: Stands for the post of 6 October 2016, whose text we lack. It is the update without chases, which is an assumption.
provenance: reconstructed
original_of: vehicle-combat
requires:
  - vehicle-combat
