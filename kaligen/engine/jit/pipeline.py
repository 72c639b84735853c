"""numba's compiler, without the work that kernels do not need.

This module, `lowering` and `linking` lean on numba's private parts. Importing it raises ImportError
if one of them is gone, and kernels are then compiled in the plain way, which only costs time.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from numba.core import base
from numba.core.codegen import CPUCodegen, CPUCodeLibrary, JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import BaseLower, Lower
from numba.core.typed_passes import NativeLowering
from numba.core.types.functions import BaseFunction

from kaligen.engine.jit.linking import EntryLibrary, KernelLibrary
from kaligen.engine.jit.lowering import LeanLower, pass_tuples_whole

# The methods of numba that we replace or call, each with the attributes that it must still use.
_RELIED_ON: tuple[tuple[Any, str, str], ...] = (
    (BaseFunction, "get_call_type", ""),
    (BaseLower, "extract_function_arguments", "fnargs"),
    (CPUCodegen, "_create_empty_module", "_data_layout"),
    (CPUCodegen, "_module_pass_manager", ""),
    (CPUCodeLibrary, "_get_module_for_linking", "_final_module"),
    (CPUCodeLibrary, "_optimize_final_module", "_module_pass_manager"),
    (CPUCodeLibrary, "_optimize_functions", "_codegen"),
    (CPUCodeLibrary, "finalize", "_linking_libraries _final_module _optimize_final_module"),
    (JITCodeLibrary, "_ensure_finalized", "_finalized"),
    (JITCodeLibrary, "get_pointer_to_function", ""),
    (Lower, "init", "_find_singly_assigned_variable"),
    (Lower, "loadvar", "_blk_local_varmap"),
    (Lower, "storevar", "_singly_assigned_vars _blk_local_varmap decref"),
    (NativeLowering, "run_pass", "lowering_class library"),
)
for _owner, _method, _attributes in _RELIED_ON:
    _code = getattr(getattr(_owner, _method, None), "__code__", None)
    if not _code or not set(_attributes.split()) <= set(_code.co_names):
        raise ImportError(f"numba's {_owner.__name__}.{_method} has changed")

# These passes serve only what no kernel uses: `with`, inner functions, `literal_unroll`, array
# expressions, and branches that only some types could take.
_NEEDLESS_PASSES = {
    "with_lifting",
    "inline_closure_likes",
    "rewrite_semantic_constants",
    "dead_branch_prune",
    "make_function_op_code_to_jit_function",
    "inline_inlinables",
    "find_literally",
    "literal_unroll",
    "LiteralPropagation",
    "inline_overloads",
    "nopython_rewrites",
    "nopython_supported_feature_validation",
    "dump_parfor_diagnostics",
}


@register_pass(mutates_CFG=True, analysis_only=False)
class _LeanLowering(NativeLowering):  # type: ignore[misc]
    _name = "kaligen_lowering"
    lowering_class = LeanLower


class _LeanCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        pipelines = super().define_pipelines()
        for pipeline in pipelines:
            pipeline.passes = [
                (_LeanLowering if step is NativeLowering else step, description)
                for step, description in pipeline.passes
                if step.name() not in _NEEDLESS_PASSES
            ]
        return pipelines


class KernelCompiler(_LeanCompiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class EntryCompiler(_LeanCompiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = EntryLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with remembering_calls(), collecting_no_garbage():
            return super().compile_extra(function)


_signatures: dict[tuple[Any, ...], Any] = {}


@contextmanager
def remembering_calls() -> Iterator[None]:
    """Work out the type of each distinct call, such as `+` on two integers, only once.

    numba would try every overload each time. It compiles under one lock, so this patch never
    affects other code that it compiles.
    """
    plain = BaseFunction.get_call_type

    def remembered(callee: Any, context: Any, arguments: Any, keywords: Any) -> Any:
        if keywords:
            return plain(callee, context, arguments, keywords)
        call = (callee, *arguments)
        if (signature := _signatures.get(call)) is None:
            signature = _signatures[call] = plain(callee, context, arguments, keywords)
        return signature

    BaseFunction.get_call_type = remembered
    try:
        yield
    finally:
        BaseFunction.get_call_type = plain


@contextmanager
def collecting_no_garbage() -> Iterator[None]:
    """Pause the garbage collector, which would keep walking the millions of objects made here."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


pass_tuples_whole()
# numba would inspect the Python function behind an operation each time that the operation occurs.
base._has_loc = lru_cache(256)(base._has_loc)
