# Goes straight for the targets, and makes a group only when it stumbles on one.
# Copy it to start a player of your own. greedy.yaml lists every weight.
format: kali-player/1
name: rusher
base: greedy
weights:
  space: 0
  crowding: 0
  slack: 0
  open_edge: 0
  pair: 0
  triple: 0
  blocked_triple: 0
  ready_group: 0
  ready_target: 0
  free_move: 0
  spawn: 0
  chain: 0
  special: 0
  embellishment: 50
  wrong: -400
