"""How the rows of an analytics export become games, whichever tool wrote it."""
