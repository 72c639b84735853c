"""Making each change to the file system fail in turn, whichever code asks for it."""

import os
import sys
from contextlib import contextmanager
from pathlib import Path

_CHANGES = {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.truncate", "os.chmod"}
_watchers = []


def _audit(event, arguments):
    if not _watchers or not (event in _CHANGES or event == "open"):
        return
    if event == "open" and (isinstance(arguments[0], int) or not arguments[2] & os.O_CREAT):
        return
    watcher = _watchers.pop()  # so that it does not see what it does itself
    try:
        watcher(event, Path(os.fsdecode(arguments[0]) if event != "os.truncate" else "."))
    finally:
        _watchers.append(watcher)


sys.addaudithook(_audit)


@contextmanager
def before_each_change(folder, act):
    """Call `act(event)` before each change under the folder. What it raises, the change raises.

    Writing a file counts twice: before it is made, and when it is there but still empty.
    """

    def watcher(event, path):
        if path.absolute().is_relative_to(folder):
            act(event)
            if event == "open" and path.parent.is_dir():
                path.touch()
                act("write")

    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.clear()
