"""A process that ends its parent if a user's player freezes it, and says where.

A call to compiled code that keeps Python's global lock stops every thread, so neither the watchdog
nor Ctrl-C can act. The parent sends a line many times a second while a player is on a move, and an
empty one when none is. This runs as a script, on the standard library alone.
"""

import os
import signal
import sys
import threading
import time

_TICK = 0.1
# Silence is counted in ticks and not by the clock, so that a suspended run is not taken for frozen.
_GRACE_TICKS = 20
# Windows has no such signal. There the number becomes the exit status.
_KILL = getattr(signal, "SIGKILL", 2)


class _Backstop:
    def __init__(self) -> None:
        self._line, self._silence, self._interrupted = "", 0, False

    def listen(self) -> None:
        for line in sys.stdin.buffer:
            self._line, self._silence = line.decode().strip(), 0
        os._exit(0)  # the parent has ended

    def interrupt(self, *_: object) -> None:
        self._silence, self._interrupted = 0, True

    def wait_for_freeze(self) -> str:
        while True:
            time.sleep(_TICK)
            self._silence += 1
            limit, _, place = self._line.partition(" ")
            if not place or self._silence < _GRACE_TICKS:
                continue
            if self._interrupted:
                return f"\nInterrupted.\nIt was waiting for {place}."
            if 0 < float(limit) < (self._silence - _GRACE_TICKS) * _TICK:
                return (
                    f"Error: {place}: it gave no answer within {limit} s, from inside one call "
                    "that Python cannot break into. If it needs longer, raise --move-timeout"
                )


def main(parent: int) -> None:
    backstop = _Backstop()
    signal.signal(signal.SIGINT, backstop.interrupt)
    threading.Thread(target=backstop.listen, daemon=True).start()
    print(backstop.wait_for_freeze(), file=sys.stderr, flush=True)
    os.kill(parent, _KILL)
    os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]))
