"""Choosing some of the sequences."""

import difflib
import fnmatch
from collections.abc import Iterable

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
    by_spelling: dict[str, set[str]] = {}
    for sequence in chosen:
        for spelling in (sequence.name, *sequence.aliases):
            by_spelling.setdefault(spelling.lower(), set()).add(sequence.name)
    matched: set[str] = set()
    for pattern in names:
        spellings = (
            [pattern.lower()] if pattern.lower() in by_spelling else fnmatch.filter(by_spelling, pattern.lower())
        )
        if not spellings:
            close = difflib.get_close_matches(pattern, [sequence.name for sequence in chosen])
            scope = f" in {', '.join(wanted)}" if wanted else ""
            hint = f"; did you mean {' or '.join(close)}?" if close else ""
            raise ValueError(f"no sequence is called {pattern!r}{scope}{hint}")
        matched.update(*(by_spelling[spelling] for spelling in spellings))
    return [sequence for sequence in chosen if not matched or sequence.name in matched]


def _belongs(sequence: Sequence, dataset: str) -> bool:
    own, wanted = sequence.dataset.lower(), dataset.lower()
    return own.startswith(wanted) or (own, wanted) == ("otb-2013", "otb-100")  # OTB-100 includes the first edition
