"""What a game's programmer gets: levels to load, and the conformance kit."""
