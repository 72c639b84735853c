"""A gate's result as JUnit XML: a suite for each source, and a case for each thing checked."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from kaligen.balance.gate.claims import ClaimResult, title_of
from kaligen.balance.gate.method import Check
from kaligen.balance.gate.report import sentences
from kaligen.formats.problems import printable
from kaligen.store.recognition import SIGNATURE

_CHECKS = {
    "drift": "drift",
    "expect": "band",
    "ordered": "order",
    "curve": "curve",
    "funnel": "funnel",
    "measured": "measured figures are current",
    "solutions": "stored solutions win",
    "slots": "a level for each slot of the plan",
    "added": "new levels can be won",
    "stored": "the games bear out stored figures",
    "pins": "pinned files are in the pack",
    "frozen": "frozen levels are those of the baseline",
    "needs": "levels need their mechanics",
    "pack": "the same levels, in the same order",
}
_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


class _Case(NamedTuple):
    name: str
    outcome: str | None
    """The XML tag of a case that did not pass: failure, error or skipped."""
    lines: list[str]


def junit_xml(result: Check) -> str:
    """The XML has no times or dates, so that the same result gives the same file."""
    root = Element("testsuites", name="kaligen check")
    uses: Counter[str] = Counter()
    for key in result.request.sources:
        source = printable(result.source_name(key))
        suite = SubElement(root, "testsuite", name=source)
        for case in _cases(result, key):
            # GitLab keeps only one of several cases with the same name.
            uses[name := printable(case.name)] += 1
            _add_case(suite, source, name + (f" ({uses[name]})" if uses[name] > 1 else ""), case)
    for element in (root, *root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in _COUNTED.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    body = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {SIGNATURE} -->\n{body}\n'


def _add_case(suite: Element, source: str, name: str, case: _Case) -> None:
    element = SubElement(suite, "testcase", classname=source, name=name)
    lines = [printable(line) for line in case.lines]
    if case.outcome:
        SubElement(element, case.outcome, message=lines[0]).text = "\n".join(lines)
    elif lines:
        SubElement(element, "system-out").text = "\n".join(lines)


def _cases(result: Check, key: str) -> Iterator[_Case]:
    for checked in result.checks:
        claim = checked.claim
        if claim.matchup.source == key:
            figure = f"{title_of(claim.figure)} {_CHECKS[claim.kind]}"
            name = f"{sentences.subject(result, claim.matchup, claim.level)}: {figure}"
            yield _Case(name, _outcome(result, checked), [sentences.sentence(result, checked)])
    for each in result.inspections:
        if each.source == key:
            lines = sentences.fault_sentences(result, each)
            name = f"{result.source_name(key)}: {_CHECKS[each.topic]}"
            yield _Case(name, "failure" if lines else None, lines)


def _outcome(result: Check, checked: ClaimResult) -> str | None:
    if checked.verdict == "inconclusive":  # After a failure, the gate leaves the rest unsettled.
        return "skipped" if result.verdict == "fail" else "error"
    return "failure" if checked.verdict == "fail" else None
