# Every setting at its default, which no release changes.
format: kali-profile/1
board: {width: 8, height: 8, pieces: 12}
