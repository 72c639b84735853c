# Plays for score: it builds chains of groups, and puts off the last target while there is room.
# Copy it to start a player of your own. greedy.yaml lists every weight.
format: kali-player/1
name: farmer
base: greedy
weights:
  points: 40
  win: 10000
  linger: 600
  slack: 0
  pair: 160
  triple: 500
  ready_group: 700
  ready_target: 500
