format: 1
name: ammunition
title: Ammunition
version: 1.0.0
description: House rule. Each shot or burst uses rounds, hit or miss, and an empty weapon cannot fire.
requires:
  - classic-traveller
