"""Read a file that holds one model."""

from pathlib import Path

from kaligen.formats.documents import Document, read_document
from kaligen.formats.kinds import expect_kind
from kaligen.formats.model import AnyModel, check_model, split_format
from kaligen.formats.problems import FileError


def read_model(path: Path | str, model: type[AnyModel]) -> AnyModel:
    return model_from(read_document(Path(path)), model)


def model_from(document: Document, model: type[AnyModel]) -> AnyModel:
    """Keep the document to report later faults with their lines: `document.error(path, text)`."""
    try:
        return check_model(document, model)
    except FileError:
        if wanted := split_format(model.FORMAT):
            expect_kind(document, wanted[0])
        raise
