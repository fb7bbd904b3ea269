"""Choosing some of the sequences."""

import difflib
from collections.abc import Iterable
from fnmatch import fnmatchcase

from keepsight.io.datasets.sequence import Sequence


def select(sequences: Iterable[Sequence], names: Iterable[str] = (), datasets: Iterable[str] = ()) -> list[Sequence]:
    """The sequences that match one of the `names` (`*` and `?` work) and belong to one of the `datasets`.

    A data set may be given by the start of its name, as `OTB`. A name or data set that matches nothing is an error.
    """
    chosen = list(sequences)
    if wanted := list(datasets):
        for dataset in wanted:
            if not any(_belongs(sequence, dataset) for sequence in chosen):
                known = ", ".join(sorted({sequence.dataset for sequence in chosen} - {""})) or "none is known"
                raise ValueError(f"no sequence belongs to the data set {dataset!r} (data sets here: {known})")
        chosen = [sequence for sequence in chosen if any(_belongs(sequence, dataset) for dataset in wanted)]
    if patterns := list(names):
        for pattern in patterns:
            if not any(_matches(sequence, pattern) for sequence in chosen):
                close = difflib.get_close_matches(pattern, [sequence.name for sequence in chosen])
                hint = f"; did you mean {' or '.join(close)}?" if close else ""
                raise ValueError(
                    f"no sequence is called {pattern!r}{' in ' + ', '.join(wanted) if wanted else ''}{hint}"
                )
        chosen = [sequence for sequence in chosen if any(_matches(sequence, pattern) for pattern in patterns)]
    return chosen


def _belongs(sequence: Sequence, dataset: str) -> bool:
    own, wanted = sequence.dataset.lower(), dataset.lower()
    return own.startswith(wanted) or (own, wanted) == ("otb-2013", "otb-100")  # OTB-100 includes the first edition


def _matches(sequence: Sequence, pattern: str) -> bool:
    names = [name.lower() for name in (sequence.name, *sequence.aliases)]
    return pattern.lower() in names or any(fnmatchcase(name, pattern.lower()) for name in names)
