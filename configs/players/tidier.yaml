# Keeps the board clear, and sees to the targets when there is nothing left to tidy.
# Copy it to start a player of your own. greedy.yaml lists every weight.
format: kali-player/1
name: tidier
base: greedy
weights:
  space: 300
  slack: 0
  pair: 160
  triple: 400
  ready_group: 900
  ready_target: 300
