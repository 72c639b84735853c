"""The files that a check leaves behind."""

from pathlib import Path

from kaligen.balance.gate.result import GateResult
from kaligen.errors import InputError
from kaligen.formats.json_text import json_page
from kaligen.formats.output import check_writable, write_file
from kaligen.formats.problems import printable
from kaligen.report.document import SIGNATURE
from kaligen.report.files import write_report
from kaligen.report.gate.data import gate_data
from kaligen.report.gate.junit import junit_xml
from kaligen.report.gate.summary import gate_report
from kaligen.report.markdown import markdown

DATA = "check.json"


def check_junit_place(path: Path) -> None:
    check_writable(path)
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(200)
        if start and SIGNATURE.encode() not in start:
            raise InputError(
                printable(f"{path} is in the way, and kaligen did not write it. Move it")
            )


def write_junit(result: GateResult, path: Path, force: bool) -> None:
    # An empty file, as mktemp leaves, holds nothing to lose.
    write_file(path, junit_xml(result), force or (path.is_file() and not path.stat().st_size))


def write_gate_report(result: GateResult, folder: Path, plots: bool, force: bool) -> None:
    data = {DATA: json_page(gate_data(result))}
    write_report(gate_report(result), folder, plots=plots, force=force, beside=data)


def append_summary(result: GateResult, path: Path) -> None:
    with path.open("a", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        file.write(f"\n{markdown(gate_report(result))}")
