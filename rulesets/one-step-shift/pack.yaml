format: 1
name: one-step-shift
title: One step at most
version: 1.0.0
description: House rule. The optional rules together move a weapon no more than one category.
requires:
  - vehicle-combat
