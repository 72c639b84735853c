"""From levels and a player to figures, with their intervals and differences."""
