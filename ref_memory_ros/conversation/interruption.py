"""What "continue" refers to."""

from ref_memory_ros.conversation.reply import Reply


class Interruption:
    """Keeps the request that an arm was on at a stop, until anything else is asked."""

    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._under_way: Reply | None = None
        self._stopped: tuple[Reply, float] | None = None
        self._asked_s = 0.0

    def note_turn(self, reply: Reply, now_s: float) -> None:
        if reply.intent.kind in ("stop", "chat"):
            return
        stopped, self._stopped = self._stopped, None
        if reply.resumes and not reply.moves:  # An arm that holds the object goes on unseen.
            self._under_way, self._asked_s = stopped and stopped[0], now_s
        elif reply.moves or reply.halts:
            self._under_way, self._asked_s = reply if reply.moves else None, now_s

    def note_stop(self, now_s: float) -> None:
        if self._under_way and now_s - self._asked_s <= self._timeout_s:
            self._stopped = self._under_way, now_s
        self._under_way = None

    def request(self, now_s: float) -> Reply | None:
        """The request that was stopped, if that was recent."""
        is_recent = self._stopped and now_s - self._stopped[1] <= self._timeout_s
        return self._stopped[0] if self._stopped and is_recent else None
