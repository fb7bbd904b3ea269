"""Importing what an optional extra installs."""

import importlib
from types import ModuleType


class MissingExtraError(ImportError):
    """An optional dependency is not installed; the message has the command that installs it."""


def require(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'{error.name} is not installed. In keepsight\'s source folder, run: pip install ".[{extra}]"'
        ) from error
