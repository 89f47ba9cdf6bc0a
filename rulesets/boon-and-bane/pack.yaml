format: 1
name: boon-and-bane
title: Boon and bane
version: 1.0.0
description: House rule. Throw three dice, and keep the best two for a boon or the worst two for a bane.
requires:
  - classic-traveller
