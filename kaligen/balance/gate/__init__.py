"""The balance gate: has a change made the game harder, easier or richer?

`statistics`, `claims`, `rounds` and `recording` do the testing, and know nothing of files or of
the engine. `check` and `update` put them to work.
"""
