"""The work of `kaligen generate`: plain levels, filtered levels and daily puzzles."""
