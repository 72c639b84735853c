import sys

import pytest

from tests.ship.drivers import c_driver, node_driver, require
from tests.support import run_in_process


def _built(factory, *flags):
    folder = factory.mktemp("engine")
    run_in_process("engine", *flags, "--out", folder)
    return folder


@pytest.fixture(scope="session")
def js_folder(tmp_path_factory):
    require("node")
    return _built(tmp_path_factory, "--for", "js")


@pytest.fixture(scope="session")
def c_folder(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("the C driver is written for Linux")
    require("gcc")
    return _built(tmp_path_factory, "--for", "c")


@pytest.fixture(scope="session")
def node(js_folder):
    return node_driver(js_folder)


@pytest.fixture(scope="session")
def c(c_folder):
    return c_driver(c_folder, "gcc")


@pytest.fixture(scope="session")
def arm(tmp_path_factory):
    require("aarch64-linux-gnu-gcc", "qemu-aarch64")
    folder = _built(tmp_path_factory, "--for", "c", "--target", "aarch64-linux-gnu")
    # This CPU has nothing beyond the first ARM64.
    return c_driver(folder, "aarch64-linux-gnu-gcc", "qemu-aarch64", "-cpu", "cortex-a53")


@pytest.fixture(params=["node", "c", "arm"])
def engine(request):
    """A function from commands to their answers."""
    return request.getfixturevalue(request.param)
