"""A robot behind the console, with a real session and memory file but no ROS."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import cache

from scenes import TABLE, in_camera, photograph

from ref_memory_ros.console.memory_view import MemoryView
from ref_memory_ros.console.server import Server, make_app
from ref_memory_ros.console.situation import situation_of
from ref_memory_ros.console.state import ConsoleState
from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.pictures import to_jpeg
from ref_memory_ros.depth.pixel_points import point_at_pixel
from ref_memory_ros.session import Session

photographed = cache(lambda *shapes: photograph(shapes))


class ConsoleRobot:
    """Time stands still for the console until `wait` is called, so a slow test sees no silence."""

    def __init__(self, path, shapes=TABLE, **settings):
        self._path, self._settings = path, {"detector": "none", "threads": 1} | settings
        self._lock, self._now_s, self._stamp_s = threading.RLock(), 0.0, 0.0
        self.state = ConsoleState(stale_after_s=5.0, clock=lambda: self._now_s)
        self.replies, self.stops = [], 0
        self._worker, self._turns = ThreadPoolExecutor(1), []
        self._open()
        self.show(*shapes)
        self.server = Server(make_app(self, self.state), "127.0.0.1", 0)

    def close(self):
        self.server.close()
        self._worker.shutdown()
        self.session.close()
        assert not any(turn.exception() for turn in self._turns)

    def restart(self):
        with self._lock:
            self.session.close()
            self._open()
            self.show(*self._shapes)

    def show(self, *shapes):
        with self._lock:
            self._shapes, self.view, self._stamp_s = (
                shapes,
                photographed(*shapes),
                self._stamp_s + 9,
            )
            frame = self.view.frame
            self.session.observe(frame.rgb, frame.depth_m, frame.intrinsics, self._stamp_s)
            self.state.note_picture(to_jpeg(frame.rgb, 640))
            self.publish()

    def id_of(self, shape):
        return self.session.object_at(in_camera(self.view, shape))

    def wait(self, duration_s):
        self._now_s += duration_s

    def publish(self):
        in_view = [(each.id, each.box, each.uncertain) for each in self.session.in_view]
        self.state.note_report("grounding", "")
        self.state.note_objects(in_view, self.view.frame.rgb.shape[1::-1])
        self.state.note_situation(asdict(situation_of(self.session, self._memory)))

    async def say(self, text, speaker):
        self._turn(lambda: self._talk.respond(text, speaker))

    async def correct(self, object_id):
        self._turn(lambda: self._talk.correct(object_id))

    async def place(self, pixel):
        self._turn(lambda: self._talk.click(point_at_pixel(self.view.frame, pixel, 2.5)))

    async def stop(self):
        self.stops += 1
        self._turn(lambda: self._talk.respond("stop"))

    async def add(self, where):
        return self._change(lambda: self.session.add_missed(where))

    async def edit(self, request):
        return self._change(lambda: self._memory.edit(**request)).summary

    async def list_objects(self, request):
        with self._lock:
            objects, total = self._memory.page(**request)
        now_s = self.session.inventory.clock()
        return {"objects": list(map(asdict, objects)), "total": total, "now_s": now_s}

    def _open(self):
        self.session = Session.open(self._path, **self._settings)
        self._talk, self._memory = Conversation(self.session), MemoryView(self.session)
        self._talk.warm_up()

    def _change(self, work):
        with self._lock:
            result = work()
            self.publish()
        return result

    def _turn(self, turn):
        """As on a topic, the page's request is answered before the turn is taken."""

        def take():
            with self._lock:
                self.replies.append(reply := turn())
                self.publish()
                dialogue = self.state.dialogue
                dialogue.note_reply(reply.say) if reply.say else dialogue.note_silence()

        self._turns.append(self._worker.submit(take))
