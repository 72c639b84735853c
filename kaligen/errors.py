"""The errors whose message is written for the user. Any other exception is a bug."""


class KaligenError(Exception):
    """The base of all errors that kaligen raises on purpose."""

    exit_status = 2


class InputError(KaligenError, ValueError):
    """A file, setting or argument that cannot be used."""


class ArgumentsError(InputError):
    """Arguments that do not go together. A command shows its usage along with the message."""


class InvalidActionError(InputError):
    """Text that is not an action in any game."""


class IllegalActionError(InputError):
    """A well-formed action that the rules forbid in this position."""


class PlayerError(KaligenError):
    """A user's own player raised, or chose something that cannot be played."""


class AimNotMetError(KaligenError):
    """The input was sound, but what it asks for could not be delivered."""

    exit_status = 1
