"""Batches of games, turned into rows and counts; storing and resuming a run."""
