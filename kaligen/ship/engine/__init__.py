"""The engine itself, for a game in JavaScript or C."""
