"""The folder of a sweep, a tuning or an analysis, whose KIND.json says what was asked."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kaligen.formats.model import split_format
from kaligen.formats.problems import refusal
from kaligen.store.output import Output
from kaligen.store.places import OutputFolder, needs_force
from kaligen.store.recognition import MARKDOWN, PAGE, RESULT_EXTRAS, is_same_result, stored_result
from kaligen.validation import REPORTS


def result_folder(
    output: Output, path: Path | None, kind: str, name: str, request: Mapping[str, Any]
) -> OutputFolder:
    """Refuse now what could not be written after the work. With no path, a numbered folder."""
    folder = output.folder(path or output.numbered(f"{kind}-{name}"), kind)
    earlier = stored_result(folder.path, kind)
    if earlier and (split_format(earlier["format"]) or (kind, 0))[1] > REPORTS[kind]:
        found = f"{path} holds a result from a newer kaligen ({earlier['format']})"
        raise refusal(f"{found}. Choose another folder")
    folder.refuse_in_the_way((f"{kind}.json", *RESULT_EXTRAS.get(kind, ()), MARKDOWN, PAGE))
    if earlier and not is_same_result(earlier.get("request"), request) and not folder.force:
        raise needs_force(f"{path} holds an earlier {kind} that differs")
    return folder
