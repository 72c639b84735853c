"""The files with which a team starts: profiles, a gate, a workflow that runs it, and schemas."""

import json
import re
from importlib.resources import files
from pathlib import Path
from string import Template

from kaligen.errors import InputError
from kaligen.formats.configs import configs_folder
from kaligen.formats.problems import refusal, shown
from kaligen.formats.profile import PROFILE_NAMES, load_profile, profile_text
from kaligen.formats.quoting import safe_file_name
from kaligen.formats.schema import schema_text
from kaligen.store.recognition import SIGNATURE

GATE = "configs/balance.yaml"
WORKFLOW = ".github/workflows/balance.yml"
ATTRIBUTES = ".gitattributes"
LINE_ENDS = "".join(
    f"/{name}/** text=auto eol=lf\n" for name in ("configs", "levels", "reports", "schemas")
)

_REPORT = "reports/gate"
_HEADER = f"# {SIGNATURE} init. It is yours to edit.\n"
_TYPED_BY_HAND = ("profile", "level", "gate", "plan", "player")
_URL = re.compile(r"(https?|ssh|git|file)://[\w.~:/@%+=-]+", re.ASCII)
_SCP_STYLE = re.compile(r"([\w.-]+@[\w.-]+):/?([\w.~/%+-]+)", re.ASCII)
_REVISION = re.compile(r"\w[\w./+-]*", re.ASCII)


class _Workflow(Template):
    delimiter = "@@"  # GitHub's expressions and the shell both use $


def enclosing_repository(folder: Path) -> Path | None:
    """The root of the git repository that holds the folder, unless that is the folder itself."""
    folder = folder.resolve()
    root = next((it for it in (folder, *folder.parents) if (it / ".git").exists()), folder)
    return None if root == folder else root


def root_workflow(root: Path, within: str) -> Path:
    """GitHub runs only the workflows at a repository's root. Each workspace gets its own there."""
    name = safe_file_name(f"kaligen-{within.replace('/', '-')}")
    return (root / WORKFLOW).with_name(f"{name}.yml")


def workspace_files(git_url: str | None, revision: str | None, within: str = "") -> dict[str, str]:
    """Each file's text by its path. A missing URL or revision is left to a repository variable.

    `within` is the workspace's path from the root of its repository.
    """
    texts = {
        f"configs/{name}.yaml": _schema_line("profile")
        + profile_text(load_profile(configs_folder() / f"{name}.yaml"))
        for name in PROFILE_NAMES
    }
    texts[GATE] = _schema_line("gate") + (configs_folder() / "balance.yaml").read_text(
        encoding="utf-8"
    )
    template = (files("kaligen.cli") / "workflow.yml").read_text(encoding="utf-8")
    texts[WORKFLOW] = _Workflow(template).substitute(
        url="${{ vars.KALIGEN_URL }}" if git_url is None else json.dumps(_url(git_url)),
        revision="${{ vars.KALIGEN_REVISION }}" if revision is None else _revision(revision),
        gate=GATE,
        name=_quoted(f"balance of {within}") if within else "balance",
        folder=f"\n        working-directory: {_quoted(within)}" if within else "",
        report=_quoted(f"{within}/{_REPORT}") if within else _REPORT,
    )
    texts[ATTRIBUTES] = LINE_ENDS
    schemas = {f"schemas/{kind}.schema.json": schema_text(kind) for kind in _TYPED_BY_HAND}
    return {name: _HEADER + text for name, text in texts.items()} | schemas


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _schema_line(kind: str) -> str:
    """The comment that points an editor to the schema, by a path relative to configs/."""
    return f"# yaml-language-server: $schema=../schemas/{kind}.schema.json\n"


def _url(given: str) -> str:
    url = given.strip().removeprefix("git+")
    if match := _SCP_STYLE.fullmatch(url):  # git@host:path, which pip does not accept
        url = f"ssh://{match[1]}/{match[2]}"
    if not _URL.fullmatch(url):
        allowed = "a git URL, such as https://example.com/team/kaligen.git"
        raise refusal(f"--git-url: found {shown(given)}; allowed: {allowed}")
    scheme, _, host, *path = url.split("/")
    if "@" in host and scheme != "ssh:":
        raise InputError("--git-url: it holds a login, which does not belong in a committed file")
    if "@" in "".join(path):
        raise InputError("--git-url: leave out the part from @ on, and give it as --revision")
    return url


def _revision(given: str) -> str:
    if not _REVISION.fullmatch(given.strip()):
        allowed = "a commit, tag or branch, such as the output of `git rev-parse HEAD`"
        raise refusal(f"--revision: found {shown(given)}; allowed: {allowed}")
    return json.dumps(given.strip())
