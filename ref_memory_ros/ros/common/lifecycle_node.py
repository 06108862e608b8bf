"""A lifecycle node with a worker thread and diagnostics.

Transitions and models run on the worker. The executor only receives, so the node answers and
reports even while it loads.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from lifecycle_msgs.srv import ChangeState
from pydantic import BaseModel
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock
from rclpy.lifecycle import LifecycleNodeMixin, TransitionCallbackReturn

from ref_memory_ros.core.settings.nodes import LifecycleSettings
from ref_memory_ros.ros.common.diagnostics import Diagnostics
from ref_memory_ros.ros.common.futures import finished
from ref_memory_ros.ros.common.settings_node import SettingsNode

T = TypeVar("T")
_IDLE = {"active": "", "configuring": "The models are loading."}


class ManagedNode(LifecycleNodeMixin, SettingsNode):
    """A subclass fills in `load`, `unload`, `pause` and `watch`.

    Attributes:
        waiting: The callback group for callbacks that await the worker.
    """

    def __init__(self, name: str, groups: Iterable[type[BaseModel]]) -> None:
        SettingsNode.__init__(self, name, (*groups, LifecycleSettings))
        # Threads of one model wait for each other, so two nodes on the same cores are both slow.
        threads = self.settings.threads or max(len(os.sched_getaffinity(0)) // 2, 1)
        self.settings = self.settings.model_copy(update={"threads": threads})
        self.waiting = ReentrantCallbackGroup()
        LifecycleNodeMixin.__init__(self, callback_group=self.waiting)
        self.diagnostics = Diagnostics(self)
        self.is_active = False
        self._worker = ThreadPoolExecutor(1)
        self._failure: BaseException | None = None
        self._load_error: Exception | None = None
        self._move_transitions_to_worker()
        self.create_timer(1.0, self._check, clock=Clock())

    def load(self) -> None:
        """Configure: get the models and files. On the worker."""

    def unload(self) -> None:
        """Give back what `load` got, if anything. On the worker."""

    def pause(self) -> None:
        """The node has ceased to be active. On any thread."""

    def watch(self) -> dict[str, object]:
        """Called each second while active, on the executor. Gives figures for the diagnostics."""
        return {}

    @property
    def state(self) -> str:
        return str(self._state_machine.current_state[1])

    @property
    def idle(self) -> str:
        """Why the node is not at work; "" if it is."""
        return _IDLE.get(self.state, f"The {self.get_name()} node is {self.state}.")

    def start(self) -> None:
        if self.settings.autostart:
            self.submit(self._autostart)

    def close(self) -> None:
        was_loading = self.state == "configuring"
        self.is_active = False
        self.pause()
        unloaded = self._worker.submit(self.unload)
        if not was_loading:  # A download may take minutes, and there is nothing to save yet.
            unloaded.result()

    def submit(self, work: Callable[[], T]) -> Future[T]:
        """Run on the worker, in order of arrival. An exception ends the node."""

        def note_failure(done: Future[T]) -> None:
            self._failure = self._failure or done.exception()

        future = self._worker.submit(work)
        future.add_done_callback(note_failure)
        return future

    def on_configure(self, _: object) -> Any:
        self.diagnostics.clear()
        try:
            self.load()
        except Exception as error:  # rclpy would swallow it.
            self._load_error = error
            if not self.settings.autostart:
                self.diagnostics.report(setup=str(error))
            self.unload()
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, _: object) -> Any:
        self.is_active = True
        self.get_logger().info("Ready.")
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, _: object) -> Any:
        self.is_active = False
        self.pause()
        self.diagnostics.clear()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, _: object) -> Any:
        self.unload()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: object) -> Any:
        self.on_deactivate(state)
        return self.on_cleanup(state)

    def _autostart(self) -> None:
        self.trigger_configure()
        if self._load_error:
            raise self._load_error
        self.trigger_activate()

    def _move_transitions_to_worker(self) -> None:
        service = next(each for each in self.services if each.srv_type is ChangeState)
        change_state = service.callback

        def change(request: ChangeState.Request, response: ChangeState.Response) -> Any:
            try:
                return change_state(request, response)
            except RuntimeError as error:  # rclpy raises for a transition that is not open.
                self.get_logger().warning(f"Refused a transition: {error}")
                return ChangeState.Response(success=False)

        async def serve(request: ChangeState.Request, response: ChangeState.Response) -> Any:
            return await finished(self, self.submit(lambda: change(request, response)))

        service.callback = serve

    def _check(self) -> None:
        if self._failure:
            raise self._failure
        figures = self.watch() if self.is_active else {}
        self.diagnostics.publish(self.idle, {"state": self.state, **figures})
