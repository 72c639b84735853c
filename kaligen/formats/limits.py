"""How much input is accepted. The limits on a level's own numbers are the engine's."""

MEGABYTE = 1 << 20

MAX_YAML_BYTES = 2 * MEGABYTE
MAX_DOCUMENT_BYTES = 16 * MEGABYTE  # a JSON file, or one line of a .jsonl file
MAX_PACK_BYTES = 2048 * MEGABYTE
MAX_NESTING = 50
MAX_YAML_VALUES = 100_000  # counted with every alias expanded
MAX_JSON_VALUES = 2_000_000  # in one document
MAX_JSON_KEYS = 500_000
MAX_JSON_BRACKETS = 200_000  # lists and mappings, which cost the most memory
MAX_LIST_LENGTH = 100_000  # of a list other than a replay's actions or the user's own data
MAX_EXTENDS = 50
MAX_LEVELS = 1_000_000  # in one source; also the replays in one file and the rows of a table
DEFAULT_COUNT = 100  # levels taken from a profile, unless a count is given
MAX_LINES = 2 * MAX_LEVELS  # blank ones included
MAX_NAME_LENGTH = 200
MAX_PROBLEMS = 1000  # listed for one file

NARROWEST_TOLERANCE = 0.005
"""Of a win rate. A narrower band would take too many games to confirm."""
