"""What a selection rule sees of a fit."""

from collections.abc import Callable
from dataclasses import dataclass, field

from mind_panel.model import Floats, Ints, Singles, Tail, TwoGroup


@dataclass(frozen=True, eq=False)
class Family:
    """Markers that share one error budget. Every array has a value per member.

    A study is one family, or two where the MHC is selected apart. Markers that are untestable or
    left out belong to none. A family lives as long as the stages behind it stay the same, so
    whatever is derived from it can be cached by its identity.
    """

    name: str
    rows: Ints
    """The members' rows in the study."""
    z: Floats
    """The statistics, on the scale of ``model``."""
    neglog10p: Floats
    """Under the null in force, which may be wider than the file's. Where the table lacks some of
    its tests, p is multiplied by tests / rows, so that BH on the rows counts them all."""
    prior_log_odds: Floats
    log_odds: Floats
    """logit ℓTDR or logit clTDR."""
    model: TwoGroup
    """f₀ and f₁. Its π is the typical prior; ``prior_log_odds`` has each marker's own. Where
    the EDSs also say how large an effect is or which way it goes, f₁ is a typical marker's."""
    tail: Tail
    known: bool
    """True where the user supplied the model."""
    block: Ints | None
    """Each member's LD block; None where markers are taken to be independent."""
    design_effect: float
    """How many markers carry the information of one independent marker."""
    diffuse_p: float
    """p-value of the global null, by a test that sees many weak effects and allows for LD."""
    direction: Callable[[Ints], Singles] | None = field(default=None, kw_only=True)
    """Gives the log-odds that the effects of some study rows are positive, where the EDSs say."""
