format: 1
name: soft-skin-no-tl
title: Soft skin ignores higher TL
version: 1.0.0
description: House rule. An unarmoured vehicle gains nothing from its tech level.
requires:
  - tech-penetration
