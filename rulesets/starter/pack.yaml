format: 1
name: starter
title: Starter house rule
version: 1.0.0
description: House rule. An immobile vehicle is easier to hit. A new pack starts from this one.
requires:
  - classic-traveller
