"""How long work tells its caller how far it is, without knowing about terminals."""


class Progress:
    """The base class shows nothing."""

    def start(self, label: str, total: int | None = None) -> None:
        """Begin a stage of `total` steps, which ends the stage before it."""

    def advance(self, steps: int = 1) -> None:
        """Count steps of the current stage as done."""

    def warn(self, message: str) -> None:
        """Tell the user of something that does not stop the work."""


SILENT = Progress()
