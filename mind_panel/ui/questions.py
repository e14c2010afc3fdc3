"""The questions that only the user can answer, each with its answers one click away."""

from mind_panel.analysis.summaries.questions import Question, open_questions
from mind_panel.model import Progress
from mind_panel.ui.clickable import Clickable
from mind_panel.ui.parts import tag
from mind_panel.ui.state import Snapshot
from mind_panel.ui.view import View

_ASKED = 2
"""How many questions stand under the headline. The EDSs view has them all."""
_ANSWERS = {"independent": "Yes, other samples", "shared": "No, it shares samples"}


class Questions(View):
    """Asks whether an EDS's samples are independent, for those with the most at stake."""

    def build(self) -> Clickable:
        self._names: list[str] = []
        """Every EDS ever asked about. A button holds its place here, which never changes."""
        self._text = Clickable(self._answer)
        return self._text

    def compute(self, now: Snapshot, progress: Progress) -> list[Question]:
        return sorted(open_questions(now.selection), key=lambda question: -question.at_stake)

    def present(self, result: list[Question]) -> None:
        self._names += [question.name for question in result if question.name not in self._names]
        others = len(result) - _ASKED
        more = tag("p", f"The EDSs view asks this of {others} more.", "hint") * (others > 0)
        self._text.object = "".join(map(self._html, result[:_ASKED])) + more

    def _html(self, question: Question) -> str:
        at = self._names.index(question.name)
        answers = "".join(
            f'<button data-act="{value} {at}">{label}</button>' for value, label in _ANSWERS.items()
        )
        return f'<div class="message info">{tag("span", question)}{answers}</div>'

    def _answer(self, samples: str, at: int) -> None:
        self.state.change(eds={self._names[at]: {"samples": samples}})
