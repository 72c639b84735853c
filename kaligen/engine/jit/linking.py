"""Linking an entry point with its kernels, and optimising the whole once.

numba links, optimises and turns into machine code every function, and then does it all again in
each caller. Only entry points are ever run, so a kernel's code is kept just as it was written.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary

_WRAPPER_PREFIX = "_ZN7cpython"


class _NoMachine:
    """Wraps numba's code generator to skip `set_env`, since a kernel has no machine code."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, _name: str, _environment: Any) -> None:
        pass


def _defined_in(module: Any) -> list[Any]:
    return [function for function in module.functions if not function.is_declaration]


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def link_callees(self, module: Any) -> None:
        """Add to the module all that this library calls, however indirectly, each once."""
        callees = list(dict.fromkeys(self._linking_libraries))
        for callee in callees:
            if isinstance(callee, KernelLibrary):
                module.link_in(callee._final_module, preserve=True)
                further = dict.fromkeys(callee._linking_libraries)
                callees += [each for each in further if each not in callees]
            else:
                module.link_in(callee._get_module_for_linking(), preserve=True)


class KernelLibrary(_Library):
    @property
    def codegen(self) -> Any:
        return _NoMachine(self._codegen)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        self._ensure_finalized()
        return 0

    def _get_module_for_linking(self) -> Any:
        """The kernel with all that it calls, for a caller that numba's own pipeline compiles."""
        module = self._final_module.clone()
        self.link_callees(module)
        for function in _defined_in(module):
            if function.linkage.name == "external":
                function.linkage = "linkonce_odr"
        return module


class EntryLibrary(_Library):
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith(_WRAPPER_PREFIX):
                # The wrapper only unpacks Python's arguments, which optimising cannot speed up.
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def finalize(self) -> None:
        module = self._final_module
        own = {function.name for function in _defined_in(module)}
        self.link_callees(module)
        for function in _defined_in(module):
            if function.name not in own:
                # This lets LLVM drop unused arguments, and fold those that are constant.
                function.linkage = "internal"
        self._linking_libraries: list[Any] = []
        super().finalize()

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)
