format: 1
name: low-tide
title: Low Tide
version: 1.0.0
description: A small game of beachcombing. Find what you can before the sea comes back.
