"""Profiles, levels, replays and our other files: read, validate, write."""
