# A wall of knots cuts the table in two. A group that takes in some of its knots opens a door.
#   kaligen show levels/samples/hand-drawn.yaml
#   kaligen play levels/samples/hand-drawn.yaml
format: kali-level/1
name: the-door
seed: 1
spawns: fixed

# C H S P are pieces, E an embellishment, c h s p patterned knots, x a plain knot.
board: |
  H . . c . . .
  . C . h . . .
  . . S s . . .
  P . . s . . .
  . . . p . . .
  S . H x . . .
  . E . c . . P

targets:
  - at: f2
    pattern: [CH, HP]

rules:
  spawn: {rate: 1.5}
  max_moves: 40
