format: kali-audience/1
skill: {mean: 0.55, spread: 0.1}
patience: {median: 6.5, spread: 0.4}
learning: 0.002
boredom: 0.01
