"""How levels feel, in the same words in every report."""

from kaligen import wording
from kaligen.figures import FEEL, FIGURES
from kaligen.measure.ratios import Feel

FEEL_TITLE = "How it feels"
FEEL_COLUMNS = [FIGURES[name].label for name in FEEL]
FEEL_NOTE = (
    "A near miss is a loss with at most two target squares unfilled. A close win had at most three "
    "moves to spare, or at some point at most a tenth of the board empty; for a tense win, a "
    "quarter. Drag is the moves that a loss went on after its best moment. A dash means that there "
    "was no such game."
)


def feel_cells(feel: Feel) -> list[str]:
    return [wording.figure(name, feel.get(name)) for name in FEEL]


def not_counted(run: str) -> str:
    return f"The kaligen that began {run} did not count how games feel. Play it again to see that."
