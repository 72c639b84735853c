"""The cases that test another engine against the rules, and the comparison of its traces."""
