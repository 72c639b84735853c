"""Who finishes a pack, and where the rest leave."""
