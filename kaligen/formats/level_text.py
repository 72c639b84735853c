"""One level as the text of a file."""

import json
from contextlib import suppress

from kaligen.engine.level import Level
from kaligen.formats.json_text import json_line, json_page
from kaligen.formats.level_data import level_to_data
from kaligen.formats.limits import MAX_YAML_BYTES
from kaligen.formats.problems import FileError, refusal, shown
from kaligen.formats.yaml_text import parse_yaml, yaml_text


def level_text(level: Level, *, as_yaml: bool = False) -> str:
    """One level, laid out for people to read and edit."""
    data = level_to_data(level)
    if not as_yaml:
        return json_page(data)
    parts = []
    for key, value in json.loads(json_line(data)).items():
        if key == "board":
            parts += ["board: |\n", *(f"  {' '.join(row)}\n" for row in value)]
        else:
            parts.append(
                yaml_text({key: value}, flow=None if isinstance(value, dict | list) else False)
            )
    return _readable_yaml("".join(parts), level)


def _readable_yaml(text: str, level: Level) -> str:
    """JSON has room for a larger `meta`, and for half of a surrogate pair."""
    with suppress(FileError):
        if len(text.encode("utf-8")) <= MAX_YAML_BYTES and parse_yaml(text, ""):
            return text
    raise refusal(f"the meta of {shown(level.name)} does not fit YAML; write .json")
