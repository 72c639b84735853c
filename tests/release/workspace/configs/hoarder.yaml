format: kali-player/1
name: hoarder
base: greedy
skill: 0.8
weights:
  embellishment: 2000
  special_below: 30
