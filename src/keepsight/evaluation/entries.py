"""The trackers entered in an evaluation: how to make each, and what identifies its results."""

import dataclasses
import functools
import importlib
import importlib.util
import itertools
import json
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import keepsight
from keepsight.evaluation import peers
from keepsight.evaluation.adapters import adapt, is_tracker
from keepsight.evaluation.environment import digest_files
from keepsight.extras import MissingExtraError
from keepsight.registry import SURVEY_TRACKERS


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    make: Callable[..., Any]
    """Returns a new tracker, given the `settings` as keywords."""
    version: str | None = None
    """Changes whenever the tracker's output may. Without one, results are never reused."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    built_in: bool = False
    """Ours or a peer: known to keep no state outside the object, so that many can run side by side."""

    @property
    def label(self) -> str:
        return " ".join([self.name, *(f"{key}={value}" for key, value in self.settings.items())])

    @property
    def identity(self) -> str | None:
        try:
            return None if self.version is None else json.dumps([self.name, self.version, dict(self.settings)])
        except TypeError:  # a setting whose text may not tell it from another
            return None

    def create(self) -> Any:
        return self.make(**self.settings)


@dataclass(frozen=True)
class Existing:
    """Makes nothing: hands out the caller's own object, which `init` must reset."""

    tracker: Any

    def __call__(self, **settings: Any) -> Any:
        if settings:
            raise TypeError("settings need a class or function that makes the tracker, not the tracker itself")
        return self.tracker


def make_entries(trackers: Any, settings: Mapping[str, Any], models: Path | None) -> list[Entry]:
    """An entry for each tracker and each combination of its settings. Each is made once, to refuse bad ones early."""
    if isinstance(trackers, Mapping):
        bases = [dataclasses.replace(_entry(tracker, models), name=name) for name, tracker in trackers.items()]
    else:
        listed = trackers if isinstance(trackers, Iterable) and not isinstance(trackers, str) else [trackers]
        bases = [_entry(tracker, models) for item in listed for tracker in _expanded(item)]
    for key in settings:
        if not any(_reaches(key, base) for base in bases):
            raise ValueError(f"the setting {key} applies to none of the trackers; for one alone, write NAME:KEY")
    entries = []
    for base in bases:
        sweeps = {key.rpartition(":")[2]: values for key, values in settings.items() if _reaches(key, base)}
        choices = [values if isinstance(values, list | range) else [values] for values in sweeps.values()]
        if not all(choices):
            raise ValueError("a setting has no values")
        for values in itertools.product(*choices):
            entries.append(
                dataclasses.replace(base, settings={**base.settings, **dict(zip(sweeps, values, strict=True))})
            )
            _check(entries[-1])
    return entries


def _expanded(tracker: Any) -> list[Any]:
    if isinstance(tracker, str) and tracker.lower() == "sparse":
        return list(SURVEY_TRACKERS)
    return [tracker]


def _reaches(key: str, entry: Entry) -> bool:
    """A bare key leaves OpenCV's and dlib's trackers alone, since they are there as baselines."""
    scope = key.rpartition(":")[0]
    return scope == entry.name if scope else entry.name not in peers.NAMES


def _check(entry: Entry) -> None:
    try:
        adapt(entry.create())
    except MissingExtraError:
        raise
    except Exception as error:
        raise ValueError(f"{entry.label}: {error}") from error


def _entry(tracker: Any, models: Path | None) -> Entry:
    if isinstance(tracker, Entry):
        return tracker
    if isinstance(tracker, str):
        return _named(tracker, models)
    if isinstance(tracker, keepsight.Config):
        return Entry("config", functools.partial(keepsight.Tracker, tracker), repr(tracker), built_in=True)
    if is_tracker(tracker):
        name = getattr(tracker, "name", None)
        return Entry(name if isinstance(name, str) and name else type(tracker).__name__, Existing(tracker))
    if callable(tracker):
        return Entry(getattr(tracker, "__name__", "tracker"), tracker)
    raise TypeError(f"a tracker is a name, a Config, a class or an object with init and update, not {tracker!r:.80}")


def _named(name: str, models: Path | None) -> Entry:
    if ":" in name:
        place, _, attribute = name.rpartition(":")
        place = str(Path(place).absolute()) if place.endswith(".py") else place
        version = getattr(_load(place, attribute), "version", None)
        if version is not None:
            source = getattr(_module(place), "__file__", None)
            version = f"{place} {version} {digest_files([Path(source)] if source else [])}"
        return Entry(attribute, functools.partial(_make_loaded, place, attribute), version)
    name = name.lower()
    if name in peers.NAMES:
        files = peers.model_paths(name, models)
        version = f"{name} {digest_files(map(Path, files.values()))}"
        return Entry(name, functools.partial(peers.create, name, **files), version, built_in=True)
    if name not in keepsight.names():
        known = ", ".join([*keepsight.names(), *peers.NAMES])
        raise ValueError(f"no tracker is called {name!r}. Choose from {known}, or name your own as FILE.py:CLASS")
    return Entry(name, functools.partial(keepsight.create, name), name, built_in=True)


def _make_loaded(place: str, attribute: str, /, **settings: Any) -> Any:
    return _load(place, attribute)(**settings)


def _load(place: str, attribute: str) -> Any:
    try:
        return functools.reduce(getattr, attribute.split("."), _module(place))
    except Exception as error:
        raise ValueError(f"cannot load {attribute} from {place}: {type(error).__name__}: {error}") from error


@functools.cache
def _module(place: str) -> Any:
    is_file = place.endswith(".py")
    sys.path.append(str(Path(place).parent if is_file else Path.cwd()))  # as `python FILE` and `python -m` find them
    if not is_file:
        return importlib.import_module(place)
    spec = importlib.util.spec_from_file_location(f"keepsight_entry_{Path(place).stem}", place)
    assert spec and spec.loader  # true of every path that ends in .py
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
