"""What the used EDSs together say of each marker: its shift of prior log-odds, its s and its d.

Each is a sum of look-ups, which is quicker to work out again than to keep for every marker.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from mind_panel.analysis.fitting.partition import Markers
from mind_panel.analysis.fitting.pieces import GenePieces
from mind_panel.analysis.fitting.ranks import Ranked
from mind_panel.analysis.fitting.weights import Term
from mind_panel.model import Ints, Reals, Singles
from mind_panel.stats import mind
from mind_panel.stats.histogram import Said
from mind_panel.stats.tilt import MOST_DIRECTION, MOST_SIZE

Places = Ints | slice


class Sum:
    """The sum of one table by fold and bin for each EDS. EDSs of genes are added up by piece."""

    def __init__(self, tables: Iterable[tuple[Ranked, Reals]]) -> None:
        self._by_marker: list[tuple[Reals, Ints]] = []
        by_piece: dict[GenePieces, Reals] = {}
        for ranked, table in tables:
            if isinstance(pieces := ranked.responses.pieces, GenePieces):
                by_piece[pieces] = by_piece.get(pieces, 0) + table.take(ranked.slot)
            else:
                self._by_marker.append((table, ranked.slot))
        self._by_marker += [(total, pieces.of_marker) for pieces, total in by_piece.items()]

    def __call__(self, places: Places) -> Reals:
        return mind.combined_log_odds_ratio(
            table.take(index[places]) for table, index in self._by_marker
        )

    def span(self) -> tuple[float, float]:
        """Return limits that no marker's sum passes."""
        ends = np.sum([(table.min(), table.max()) for table, _ in self._by_marker], axis=0)
        return float(ends[0]), float(ends[1])


class Tilts:
    """The markers' s and d. Each is 0 throughout unless an EDS tells of it."""

    def __init__(self, markers: Markers, terms: Sequence[Term]) -> None:
        self._markers = markers
        sizes = [(t.ranked, t.sizes.astype(np.float32)) for t in terms if t.size is not None]
        self._sizes = Sum(sizes) if sizes else None
        self._signed = [
            (term.direction.astype(np.float32), term.ranked.signed)
            for term in terms
            if term.direction is not None and term.ranked.signed is not None
        ]
        self.sized, self.directed = bool(sizes), bool(self._signed)

    def said(self) -> tuple[Said, Said]:
        """Return s and d, for a histogram."""
        low, high = np.clip(self._sizes.span() if self._sizes else (0, 0), -MOST_SIZE, MOST_SIZE)
        most = MOST_DIRECTION * self.directed
        return Said(self.size, (low, high)), Said(self.direction, (-most, most))

    def size(self, places: Places) -> Reals:
        if self._sizes is None:
            return np.zeros_like(self._markers.fold[places], np.float32)
        return np.clip(self._sizes(places), -MOST_SIZE, MOST_SIZE)

    def direction(self, places: Places) -> Singles:
        fold = self._markers.fold[places]
        total = np.zeros_like(fold, np.float32)
        for weight, signed in self._signed:
            total += weight.take(fold) * signed[places]
        return total.clip(-MOST_DIRECTION, MOST_DIRECTION, out=total)

    def direction_of_rows(self, rows: Ints) -> Singles:
        return self.direction(self._markers.place_of_row[rows])
