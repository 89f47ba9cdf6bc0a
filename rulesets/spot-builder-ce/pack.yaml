format: 1
name: spot-builder-ce
title: Well-built is well-hidden
version: 1.0.0
description: House rule. Spotting subtracts the builder's Combat Engineering, camouflaged or not.
requires:
  - military-skills
