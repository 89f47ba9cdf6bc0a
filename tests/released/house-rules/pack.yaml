# yaml-language-server: $schema=.manifest.schema.json
format: 1
name: house-rules
title: House rules
version: 0.1.0
description: Say here what these rules change.
requires:
  - classic-traveller
