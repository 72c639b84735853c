extends: normal
name: workshop
board: {width: 7, height: 7, pieces: 9}
targets: {count: [1, 2], six_square_share: 0.25}
spawn: {rate: [2.5, 3.5]}
knots: {density: 6%}
max_moves: 60
