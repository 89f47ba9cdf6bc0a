format: 1
name: mine-bail-out
title: Bailing out after a mine
version: 1.0.0
description: House rule. A mine that destroys a vehicle calls for the bail-out throw.
requires:
  - military-skills
  - vehicle-combat
