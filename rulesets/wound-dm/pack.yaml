format: 1
name: wound-dm
title: A DM for wounds
version: 1.0.0
description: House rule. Anyone who is wounded acts and drives at -1.
requires:
  - classic-traveller
