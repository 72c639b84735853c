format: kali-profile/1
max_moves: 300
