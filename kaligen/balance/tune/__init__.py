"""Finding the profile or level nearest the original that meets an aim."""
