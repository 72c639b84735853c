"""From bytes to a Document, and back: YAML, JSON and CSV. Nothing here knows a kind of file."""
