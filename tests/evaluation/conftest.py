import pytest

from tests.evaluation.footage import write_sequence


@pytest.fixture
def root(tmp_path):
    """Two sequences, of 30 and 50 frames."""
    write_sequence(tmp_path / "data" / "short", 30)
    write_sequence(tmp_path / "data" / "long", 50)
    return tmp_path / "data"
