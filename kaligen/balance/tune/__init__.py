"""Finding the profile nearest the original that meets an aim."""
