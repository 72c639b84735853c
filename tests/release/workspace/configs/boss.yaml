name: boss
seed: 7
board: |
  S H C C . .
  P P C . . C
  . . . . . .
  S S . . C H
  S . . . . C
  h . . . . .
targets:
  - at: e4
    pattern: [CH, HC]
rules:
  spawn: {rate: 2.5}
meta: {chapter: 1}
