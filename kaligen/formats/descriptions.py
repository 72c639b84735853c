"""What the fields of a model mean, for schemas and for the comments in the files that we write."""

import ast
import inspect
from functools import cache
from itertools import pairwise

from kaligen.formats.model import Model


@cache
def descriptions(model: type[Model]) -> dict[str, str]:
    """By field name: the docstring that follows it, or the description that it was given.

    pydantic can find docstrings too, but only while importing, which would slow every command.
    """
    found: dict[str, str] = {}
    for owner in reversed(model.__mro__):
        for field, after in pairwise([*_body(owner), None]):
            match field, after:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = inspect.cleandoc(text)
                case ast.AnnAssign(ast.Name(name)), _:
                    found.pop(name, None)
    fields = model.model_fields.items()
    return found | {name: field.description for name, field in fields if field.description}


def _body(owner: type) -> list[ast.stmt]:
    """Empty for a model that was made by a call."""
    module = inspect.getmodule(owner)
    if module and issubclass(owner, Model):
        for node in ast.parse(inspect.getsource(module)).body:
            if isinstance(node, ast.ClassDef) and node.name == owner.__name__:
                return node.body
    return []
