"""A conversation at a table of three things, on a clock that the test sets."""

from scenes import TABLE, look

from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.models.loader import Models
from ref_memory_ros.session import Session


class Robot:
    def __init__(self):
        self.now_s = 1000.0
        settings = Settings(detector="none")
        self.session = Session(None, settings, Models(settings), clock=lambda: self.now_s)
        self.talk = Conversation(self.session)
        self.ball, self.box, self.can = look(self.session, *TABLE)

    def center(self, object_id):
        return next(each.solid.center_m for each in self.session.in_view if each.id == object_id)

    def memory(self):
        return [self.session.expressions(each) for each in (self.ball, self.box, self.can)]
