"""From portable LLVM code to an object file, with llvmlite alone."""

import llvmlite.binding as llvm
import numpy as np

from kaligen.players.network import NETWORK_FILE
from kaligen.ship.engine.portable.interface import FUNCTIONS, WEB_FUNCTIONS
from kaligen.ship.engine.portable.targets import WEB, is_windows

# Every browser that can unpack the module has these.
_WEB_FEATURES = "+simd128,+bulk-memory"


def object_file(code: str, triple: str) -> bytes:
    """It is for the plainest CPU of its target, and exports only the interface's functions."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    is_web = triple == WEB
    machine = llvm.Target.from_triple(triple).create_target_machine(
        features=_WEB_FEATURES * is_web,
        reloc="default" if is_web else "pic",
        codemodel="default",
    )
    # Left to LLVM's judgement, the code is a third smaller and quicker to build.
    code = code.replace("alwaysinline", "inlinehint")
    if not is_web:
        code = _holding_network(code)
    if is_windows(triple):
        code = code.replace("define i32 @kali_", "define dllexport i32 @kali_")
    module = llvm.parse_assembly(code)
    module.triple, module.data_layout = triple, str(machine.target_data)
    exported = {f"kali_{name}" for name in (WEB_FUNCTIONS if is_web else FUNCTIONS)}
    for number, each in enumerate((*module.functions, *module.global_variables)):
        if not each.is_declaration and each.name not in exported:
            # numba's names hold its counters and addresses, which could differ between builds.
            each.linkage, each.name = "private", f"kali.{number}"
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(module, builder)
    needed = {
        each.name for each in (*module.functions, *module.global_variables) if each.is_declaration
    }
    if foreign := sorted(name for name in needed if not name.startswith("llvm.")):
        raise RuntimeError(f"the kernels need {', '.join(foreign)}, which a game does not have")
    return bytes(machine.emit_object(module))


def _holding_network(code: str) -> str:
    """The code with the expert's weights as a constant, so `kali_hint` need not be given them."""
    table = np.load(NETWORK_FILE).astype("<i2").tobytes()
    escaped = "\\" + table.hex("\\")
    return f"""{code.replace("@kali_hint(", "@hint_with_network(")}
@network = constant [{len(table)} x i8] c"{escaped}", align 64
define i32 @kali_hint(ptr %game, ptr %action) nounwind {{
  %code = call i32 @hint_with_network(ptr %game, ptr %action, ptr @network)
  ret i32 %code
}}
"""
