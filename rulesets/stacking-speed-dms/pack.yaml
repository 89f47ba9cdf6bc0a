format: 1
name: stacking-speed-dms
title: Speed and aircraft DMs stack
version: 1.0.0
description: House rule. A fast aircraft gets the fast-target DM as well.
requires:
  - vehicle-combat
