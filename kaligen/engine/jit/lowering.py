"""Writing a kernel as LLVM code, in fewer instructions than numba would.

Kernels hand large named tuples about. numba takes each apart for every call and every assignment,
and keeps it in memory between branches. LLVM undoes all that, but slowly.
"""

from collections import defaultdict
from functools import cache, partial
from typing import Any

from numba.core import analysis, cgutils, ir, types
from numba.core.datamodel import default_manager, models
from numba.core.lowering import Lower
from numba.extending import register_model


@cache
def _is_counted(kind: Any) -> bool:
    """Whether a value holds an array, whose references numba counts."""
    return bool(default_manager[kind].contains_nrt_meminfo())


class LeanLower(Lower):  # type: ignore[misc]
    def init(self) -> None:
        blocks = self.func_ir.blocks
        assignments = defaultdict(list)
        for label, block in blocks.items():
            for statement in block.find_insts(ir.Assign):
                assignments[statement.target.name].append((label, statement.value))
        once = {name: found[0] for name, found in assignments.items() if len(found) == 1}
        # An argument needs no reference counting, since the caller holds it until the call ends.
        self._borrowed = {name for name, (_, value) in once.items() if self._is_passed(value)}
        uncounted = {name for name in assignments if not _is_counted(self.typeof(name))}
        uncounted |= self._borrowed
        for block in blocks.values():
            block.body = [
                statement
                for statement in block.body
                if not (isinstance(statement, ir.Del) and statement.value in uncounted)
            ]
        super().init()
        homes = {name: label for name, (label, _) in once.items() if name in uncounted}
        self._singly_assigned_vars |= _needing_no_memory(blocks, homes)

    def _is_passed(self, value: Any) -> bool:
        if not isinstance(value, ir.Arg):
            return False
        return not isinstance(self.fndesc.argtypes[value.index], types.Omitted)

    def lower_assign(self, kind: Any, statement: Any) -> Any:
        if statement.target.name not in self._borrowed:
            return super().lower_assign(kind, statement)
        index = statement.value.index
        value, given = self.fnargs[index], self.fndesc.argtypes[index]
        return self.context.cast(self.builder, value, given, kind)

    def incref(self, kind: Any, value: Any) -> None:
        if _is_counted(kind):
            super().incref(kind, value)

    def decref(self, kind: Any, value: Any) -> None:
        if _is_counted(kind):
            super().decref(kind, value)

    def alloca_lltype(self, name: str, lltype: Any, datamodel: Any = None) -> Any:
        """As numba's, but without debug information, for which it asks LLVM each value's size."""
        return cgutils.alloca_once(self.builder, lltype, name=name)


def _needing_no_memory(blocks: Any, homes: dict[str, int]) -> set[str]:
    """The variables that can stay in registers, because they are set before every use.

    `homes` gives, for each variable that is assigned only once, the block that assigns it. That
    block must run before each use, and have a lower label, since blocks are lowered by label.
    """
    dominators = analysis.compute_cfg_from_blocks(blocks).dominators()
    return set(homes) - {
        name
        for label, used in analysis.compute_use_defs(blocks).usemap.items()
        for name in used & homes.keys()
        if homes[name] >= label or homes[name] not in dominators.get(label, ())
    }


class _PassedWhole:
    def get_argument_type(self: Any) -> Any:
        return self.get_value_type()

    def as_argument(self, _builder: Any, value: Any) -> Any:
        return value

    def from_argument(self, _builder: Any, value: Any) -> Any:
        return value


class _WholeTuple(_PassedWhole, models.TupleModel):  # type: ignore[misc]
    pass


class _WholeUniTuple(_PassedWhole, models.UniTupleModel):  # type: ignore[misc]
    pass


def _model(whole: Any, plain: Any, manager: Any, kind: Any) -> Any:
    is_ours = kind.instance_class.__module__.startswith("kaligen.")
    return (whole if is_ours else plain)(manager, kind)


def pass_tuples_whole() -> None:
    """Pass each of kaligen's named tuples as one argument. Other named tuples are not affected."""
    register_model(types.NamedTuple)(partial(_model, _WholeTuple, models.TupleModel))
    register_model(types.NamedUniTuple)(partial(_model, _WholeUniTuple, models.UniTupleModel))
