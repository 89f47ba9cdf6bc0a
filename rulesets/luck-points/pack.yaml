format: 1
name: luck-points
title: Luck points
version: 1.0.0
description: House rule. A character who fails a task or a save may spend a luck point to throw once more.
requires:
  - classic-traveller
