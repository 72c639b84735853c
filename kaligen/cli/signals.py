"""A plain `kill` and a closed terminal stop a command as Ctrl-C does, so that it can tidy up."""

import signal

# Windows has no SIGHUP.
_STOPS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]


def interrupt_on_stop_signals() -> None:
    for each in _STOPS:
        if signal.getsignal(each) == signal.SIG_DFL:  # under nohup, a hang-up stays ignored
            signal.signal(each, _interrupt)


def _interrupt(*_: object) -> None:
    # A closed terminal and `timeout` both send their signal twice, which must not stop the tidying.
    for each in _STOPS:
        signal.signal(each, lambda *_: None)
    raise KeyboardInterrupt
