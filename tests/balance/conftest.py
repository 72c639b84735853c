import pytest

WORKSHOP = """\
name: workshop
board: {width: 7, height: 7, pieces: 10}
targets: {count: 2, six_square_share: 0.3}
spawn: {rate: 2.5}
knots: {density: 0.06}
max_moves: 120
"""


@pytest.fixture
def workshop(kaligen, tmp_path):
    """A profile that the tests own, in the folder where `kaligen` runs."""
    path = tmp_path / "workshop.yaml"
    path.write_text(WORKSHOP, encoding="utf-8")
    return path.name
