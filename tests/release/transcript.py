"""Run commands, and put what they print and write into a text that can be stored and compared.

The text leaves out what may change while the results stay: bookkeeping files, hashes of the source
code, the wording of schemas, and the bytes of pictures and archives.
"""

import csv
import difflib
import hashlib
import html
import io
import json
import math
import re
import shlex
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pandas as pd
from click.testing import CliRunner

import kaligen
from kaligen.cli import cli
from tests.support import CRASH

HERE = Path(__file__).resolve().parent
WORKSPACE = HERE / "workspace"

FLOAT = re.compile(r"(-?\d+\.\d+(?:e[-+]?\d+)?|-?\d+e-\d\d\b)")
LONG_FLOAT = re.compile(r"\d+\.\d{9,}(?:e[-+]?\d+)?")
VERSIONS = re.compile(r'(?:"versions": \{|Versions: )(.*)[}.],?$')
OWN_VERSION = re.compile(rf"(?<![\w.])(0\.1\.0|{re.escape(kaligen.__version__)})(?!\w)")
# The gate's heading goes with its note on the code, which may be all that stands under it.
PASSING_REMARK = re.compile(
    r"Compiling the engine.*|[-\s]*the code of the \w+ differs|[#\s]*Changed since the baseline:?"
)


@dataclass(frozen=True)
class Edit:
    """A user's change to a file, between two commands."""

    path: str
    old: str
    new: str

    def apply(self):
        content = Path(self.path).read_bytes()
        assert self.old.encode() in content, self
        Path(self.path).write_bytes(content.replace(self.old.encode(), self.new.encode(), 1))


def run(command):
    """Unlike `run_in_process`, it takes any exit status, since the status is a result here."""
    arguments = shlex.split(command)
    result = CliRunner().invoke(cli, arguments, prog_name="kaligen", catch_exceptions=False)
    assert CRASH not in result.stderr, result.stderr
    return result


def is_bookkeeping(name):
    parts = PurePosixPath(name).parts
    return parts[-1] == "manifest.json" or any(
        part.startswith(".kaligen") or part == "__pycache__" for part in parts
    )


def snapshot(folder="."):
    """The bytes of each file under a folder, by its path from the working folder."""
    names = sorted(path.as_posix() for path in Path(folder).rglob("*") if path.is_file())
    return {name: Path(name).read_bytes() for name in names if not is_bookkeeping(name)}


def transcript(steps, *, files=True):
    """Take the steps in the working folder. With `files`, add what each one wrote or removed."""
    parts = []
    for step in steps:
        if isinstance(step, Edit):
            step.apply()
            parts.append(f"=== edit {step.path}: {step.old!r} becomes {step.new!r}")
            continue
        before = snapshot() if files else {}
        result = run(step)
        parts.append(printed(step, result))
        after = snapshot() if files else {}
        parts += [f"--- removed {name}" for name in before if name not in after]
        for name, content in after.items():
            if content != before.get(name):
                parts += [f"--- wrote {name}", readable(name, content)]
    return "\n".join(filter(None, parts)) + "\n"


def printed(command, result):
    lines = [f"=== kaligen {command}", f"--- exit {result.exit_code}"]
    output = result.stdout
    if command.startswith("schema") and output.startswith("{"):
        output = readable("printed.schema.json", output.encode())
    elif output.startswith(("{\n", "[\n")):
        output = readable("printed.json", output.encode())
    lines.append(plain(output))
    if warnings := plain(result.stderr):
        lines += ["--- standard error", warnings]
    return "\n".join(filter(None, lines))


def readable(name, content):
    if name.endswith((".png", ".zip")):
        return ""
    if name.endswith(".svg"):
        return digest(content)
    if name.endswith(".parquet"):
        return plain(pd.read_parquet(io.BytesIO(content)).to_csv(index=False))
    text = content.decode("utf-8")
    if name.endswith(".schema.json"):
        schema = json.loads(text)
        text = json_text(bare_schema(schema, schema.get("$defs", {})))
    elif name.endswith(".json"):
        text = json_text(without_code_hashes(json.loads(text)))
    elif name.endswith(".jsonl"):
        text = "\n".join(json.dumps(with_short_level(line)) for line in text.splitlines())
    elif name.endswith(".html"):
        text = re.sub(r"<(svg|script|style)\b.*?</\1>", "", text, flags=re.DOTALL)
        text = html.unescape(re.sub(r"<[^>]*>", "\n", re.sub(r"</t[dh]>\s*<t[dh].*?>", "|", text)))
    return plain(text)


def plain(text):
    text = LONG_FLOAT.sub(lambda match: repr(float(f"{float(match[0]):.9g}")), text)
    lines = (line.rstrip() for line in OWN_VERSION.sub("VERSION", text).splitlines())
    # The padding of a table's last column, and so its rule, differs between versions of rich.
    lines = (re.sub("─+", "───", line) for line in lines)
    return "\n".join(line for line in lines if line and not PASSING_REMARK.fullmatch(line))


def digest(content):
    return hashlib.sha256(content).hexdigest()[:16]


def with_short_level(line):
    """A replay holds its whole level, which would bury the moves."""
    data = json.loads(line)
    for holder in (data, data.get("replay") or {}):
        if isinstance(level := holder.get("level"), dict):
            holder["level"] = f"{level['name']} {digest(json.dumps(level).encode())}"
    return data


def without_code_hashes(data):
    if not isinstance(data, dict):
        return data
    for entry in data.get("recorded", {}).values():
        del entry["code"]
    if "verdict" in data and "changes" in data:
        for change in data["changes"].values():
            del change["code"]
        data["changes"] = {name: it for name, it in data["changes"].items() if any(it.values())}
    return data


def bare_schema(node, definitions, within=()):
    """What a schema accepts, with each reference spelt out so that no class name is left."""
    if isinstance(node, list):
        return [bare_schema(item, definitions, within) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        name = node["$ref"].rpartition("/")[2]
        if name in within:
            return "recursive"
        beside = {key: value for key, value in node.items() if key != "$ref"}
        return bare_schema(definitions[name] | beside, definitions, (*within, name))
    return {
        key: bare_schema(value, definitions, within)
        for key, value in sorted(node.items())
        if key != "$defs" and not (key in ("title", "description") and isinstance(value, str))
    }


def json_text(data, indent=""):
    """JSON with each short value on one line, and each block of versions on a line of its own."""
    line = json.dumps(data, ensure_ascii=False)
    # Floats count as one character, so that their last digits cannot decide where a line breaks.
    is_short = len(FLOAT.sub("0", line)) <= 100 and '"versions"' not in line
    if is_short or not isinstance(data, dict | list):
        return line
    inner = indent + " "
    if isinstance(data, list):
        if not any(isinstance(item, dict | list) for item in data):
            return line
        return "[\n" + ",\n".join(inner + json_text(item, inner) for item in data) + f"\n{indent}]"
    items = (
        f'{inner}"{key}": ' + (json.dumps(value) if key == "versions" else json_text(value, inner))
        for key, value in data.items()
    )
    return "{\n" + ",\n".join(items) + f"\n{indent}}}"


def without_added_keys(new, old):
    """If a schema came to require a further key, its `required` would differ."""
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(without_added_keys, new, old))
    if not (isinstance(new, dict) and isinstance(old, dict)):
        return new
    return {key: without_added_keys(value, old[key]) for key, value in new.items() if key in old}


def comparable(name, new, old):
    """The two versions of a data file as text, without the keys and last columns that it gained."""
    if name.endswith(".csv"):
        before, after = ([*csv.reader(io.StringIO(each.decode()))] for each in (old, new))
        return ["\n".join(",".join(row[: len(before[0])]) for row in it) for it in (before, after)]
    if name.endswith(".json"):
        before, after = (json.loads(readable(name, each)) for each in (old, new))
        return [json.dumps(it, indent=0) for it in (before, without_added_keys(after, before))]
    if name.endswith("audience.yaml"):  # its offsets come last, and take a later format
        new = new.partition(b"\noffsets:")[0].replace(b"kali-audience/2", b"kali-audience/1")
    return [readable(name, each) for each in (old, new)]


def same_line(expected, found):
    if expected == found:
        return True
    if (old := VERSIONS.search(expected)) and (new := VERSIONS.search(found)):
        return set(old[1].split(", ")) <= set(new[1].split(", "))
    old, new = FLOAT.split(expected), FLOAT.split(found)
    # Sums taken in another order can round the ninth digit the other way.
    return old[::2] == new[::2] and all(
        math.isclose(float(first), float(second), rel_tol=2e-8, abs_tol=2e-9)
        for first, second in zip(old[1::2], new[1::2], strict=True)
    )


def differences(expected, found, context=2):
    """A diff of two transcripts, which is empty if they agree."""
    old, new = expected.splitlines(), found.splitlines()
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for _, start, stop, first, last in matcher.get_opcodes() if old != new else ():
        for place, line in zip(range(first, last), old[start:stop], strict=False):
            if same_line(line, new[place]):
                new[place] = line
    lines = difflib.unified_diff(old, new, "stored", "now", lineterm="", n=context)
    return "\n".join(list(lines)[2:] if not context else list(lines)[:80])


def assert_matches(stored, found):
    diff = differences(stored.read_text(encoding="utf-8"), found)
    assert not diff, f"{stored.relative_to(HERE)} differs:\n{diff}"
