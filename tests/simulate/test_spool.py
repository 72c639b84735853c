import errno
import random
import sys

import pytest

from kaligen.simulate.spool import UNCACHED_BYTES, Spool

DATA = random.Random(1).randbytes(UNCACHED_BYTES + 5000)
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux skips its page cache")


def check_writes(path):
    parts = [DATA[:UNCACHED_BYTES], b"a", DATA, DATA[7:], b"end"]
    spool = Spool(path)
    for part in parts:
        spool.write(part)
    assert spool.sync() == sum(map(len, parts))
    spool.close()
    assert path.read_bytes() == b"".join(parts)


def test_large_and_small_writes_follow_each_other_at_any_offset(tmp_path):
    check_writes(tmp_path / "rows")


@on_linux
def test_a_file_system_may_refuse_to_skip_its_cache(tmp_path, monkeypatch):
    def refuse(_file, _command, flags=0):
        if flags:
            raise OSError(errno.EINVAL, "Invalid argument")
        return 0

    monkeypatch.setattr("fcntl.fcntl", refuse)
    check_writes(tmp_path / "rows")


@on_linux
def test_a_large_write_that_does_not_fit_names_its_cause_and_file(tmp_path):
    import resource

    spool, limits = Spool(tmp_path / "rows"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5_000_001, limits[1]))
    try:
        with pytest.raises(OSError, match=r"too large.*rows"):
            spool.write(DATA)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        spool.close()
    assert spool.size == 0 and spool.path.read_bytes() == DATA[:5_000_001]
