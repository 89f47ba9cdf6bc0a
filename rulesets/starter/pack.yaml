format: 1
name: starter
title: Starter house rule
version: 1.0.0
description: House rule. An immobile vehicle is easier to hit. `throwbook new` starts from this one.
requires:
  - classic-traveller
