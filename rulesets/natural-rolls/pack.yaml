format: 1
name: natural-rolls
title: Natural 2 and 12
version: 1.0.0
description: House rule. A natural 12 always succeeds, and a natural 2 always fails.
requires:
  - classic-traveller
