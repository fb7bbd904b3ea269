import re
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/paper.md"])
def test_the_python_in_the_manual_runs(page):
    text = (Path(__file__).parents[2] / page).read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), names)
    assert isinstance(names["tracker"], names["keepsight"].Tracker)
