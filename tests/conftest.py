from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real footage and peers' scores beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "sequences").is_dir():
        pytest.skip("needs the real footage in ../shared, which is not distributed")
    return folder
