"""Writing output whole or not at all, and knowing which files are kaligen's own."""
