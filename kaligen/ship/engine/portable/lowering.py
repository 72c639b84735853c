"""The kernels of `calls.py` as LLVM code for any target, behind functions that C can call."""

import llvmlite.binding as llvm
import numba
from numba.core import types

from kaligen.engine.jit.pipeline import KernelCompiler, collecting_no_garbage, remembering_calls
from kaligen.ship.engine.portable import calls
from kaligen.ship.engine.portable.hints import do_without_the_heap
from kaligen.ship.engine.portable.interface import (
    BAD_ARGUMENT,
    STRUCTS,
    TEXT,
    WEB_FUNCTIONS,
    Parameter,
)

# No array here owns its memory, so there are no references to count.
_NO_COUNTING = """
define void @NRT_incref(ptr %owner) { ret void }
define void @NRT_decref(ptr %owner) { ret void }
"""
_NULL_MESSAGE = "a pointer that is needed is null"


@remembering_calls()
@collecting_no_garbage()
def portable_code() -> str:
    """It is not yet optimised. numba must have been set to a generic CPU, with no index checks."""
    do_without_the_heap()
    module = llvm.parse_assembly(_NO_COUNTING)
    for name, parameters in WEB_FUNCTIONS.items():
        arguments = [
            types.CPointer(types.uint8) if each.type == TEXT else types.int64 for each in parameters
        ]
        (compiled,) = numba.njit(
            types.int64(*arguments),
            pipeline_class=KernelCompiler,
            error_model="numpy",
            no_cpython_wrapper=True,
            no_cfunc_wrapper=True,
        )(getattr(calls, name)).overloads.values()
        kernels = compiled.library._get_module_for_linking()
        wrapper = llvm.parse_assembly(_wrapper(name, parameters, compiled.fndesc.llvm_func_name))
        wrapper.link_in(kernels)
        module.link_in(wrapper)
    return str(module)


def _wrapper(name: str, parameters: tuple[Parameter, ...], kernel: str) -> str:
    """It deals with null pointers, and calls the kernel in numba's way."""
    declared, passed, lines, lacking = [], [], [], "false"
    has_capacity = any(each.name == "capacity" for each in parameters)
    for each in parameters:
        value = f"%{each.name}"
        if not each.is_pointer:
            bits = each.type.removeprefix("int").removesuffix("_t")
            declared.append(f"i{bits} {value}")
            lines.append(
                f"{value}.wide = {'bitcast' if bits == '64' else 'sext'} {declared[-1]} to i64"
            )
            passed.append(f"i64 {value}.wide")
            continue
        declared.append(f"ptr {value}")
        lines.append(f"{value}.null = icmp eq ptr {value}, null")
        if each.optional:
            size = STRUCTS[each.type.removesuffix(" *")].itemsize
            lines.append(f"{value}.spare = alloca [{size} x i8], align 8")
            lines.append(f"{value}.own = select i1 {value}.null, ptr {value}.spare, ptr {value}")
            value += ".own"
        else:
            null = f"{value}.null"
            if has_capacity and each.type == "KaliName *":
                lines.append(f"{value}.used = icmp sgt i32 %capacity, 0")
                lines.append(f"{value}.needed = and i1 {null}, {value}.used")
                null = f"{value}.needed"
            lines.append(f"{value}.lacking = or i1 {lacking}, {null}")
            lacking = f"{value}.lacking"
        lines.append(f"{value}.address = ptrtoint ptr {value} to i64")
        passed.append(f"ptr {value}" if each.type == TEXT else f"i64 {value}.address")
    kinds = ", ".join(["ptr", "ptr", *(each.split()[0] for each in passed)])
    body = "\n  ".join(lines)
    message = f'store [{len(_NULL_MESSAGE) + 1} x i8] c"{_NULL_MESSAGE}\\00", ptr %error.own'
    return f"""
declare i32 @"{kernel}"({kinds})
define i32 @kali_{name}({", ".join(declared)}) nounwind "wasm-export-name"="{name}" {{
  %answer = alloca i64
  %exception = alloca ptr
  {body}
  br i1 {lacking}, label %refuse, label %call
call:
  %status = call i32 @"{kernel}"({", ".join(["ptr %answer", "ptr %exception", *passed])})
  %raised = icmp ne i32 %status, 0
  br i1 %raised, label %refuse, label %done
done:
  %wide = load i64, ptr %answer
  %code = trunc i64 %wide to i32
  ret i32 %code
refuse:
  {message * any(each.name == "error" for each in parameters)}
  ret i32 {BAD_ARGUMENT}
}}
"""
