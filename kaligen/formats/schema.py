"""JSON Schemas, generated from the models, with which editors complete and check our files."""

import json
from functools import cache
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from kaligen.formats.descriptions import descriptions
from kaligen.formats.kinds import KINDS
from kaligen.formats.model import IGNORED_KEYS, Model
from kaligen.formats.settings import as_data


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def normalize_name(self, name: str) -> str:
        """A schema calls `BoardSection` plain `Board`."""
        return super().normalize_name(name).removesuffix("Section")

    def encode_default(self, dft: Any) -> Any:
        if isinstance(dft, Model):
            return {name: self.encode_default(value) for name, value in dft if value is not None}
        return super().encode_default(as_data(dft))

    def model_schema(self, schema: Any) -> dict[str, Any]:
        result = super().model_schema(schema)
        result["title"] = self.normalize_name(result["title"])
        for name, text in descriptions(schema["cls"]).items():
            key = schema["cls"].model_fields[name].alias or name
            result["properties"][key]["description"] = text
        if current := schema["cls"].FORMAT:
            result["title"] = current
            kind, _, latest = current.partition("/")
            known = [f"{kind}/{version}" for version in range(1, int(latest) + 1)]
            stated = {"enum": known} if known[1:] else {"const": current}
            result["properties"] = {"format": stated, **result.get("properties", {})}
        result["patternProperties"] = {IGNORED_KEYS.pattern: {}}
        return result

    def sort(self, value: dict[str, Any], parent_key: str | None = None) -> dict[str, Any]:
        return value


@cache
def schema_text(kind: str) -> str:
    schema = KINDS[kind].model.model_json_schema(schema_generator=_Generator)
    definitions = schema.pop("$defs", {})
    whole = {
        "$schema": _Generator.schema_dialect,
        **schema,
        "$defs": dict(sorted(definitions.items())),
    }
    return json.dumps(whole, indent=2, allow_nan=False) + "\n"
