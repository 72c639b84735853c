"""The balance gate: has a change made the game harder, easier or richer?

`readings`, `claims`, `rounds` and `recording` are the statistics, and know nothing of files or of
the engine. `check` and `update` put them to work.
"""
