"""The game to play: in a browser for people, and as a Gymnasium environment for agents."""
