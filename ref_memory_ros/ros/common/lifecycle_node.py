"""A lifecycle node with a worker thread and diagnostics.

Transitions and models run on the worker. The executor only receives, so the node answers and
reports even while it loads.
"""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock
from rclpy.lifecycle import LifecycleNodeMixin, TransitionCallbackReturn

from ref_memory_ros.core.settings.nodes import ManagedNodeSettings
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.models.engines.runtime import import_torch_if_used
from ref_memory_ros.ros.common.diagnostics import Diagnostics
from ref_memory_ros.ros.common.futures import finished
from ref_memory_ros.ros.common.settings_node import SettingsNode

T = TypeVar("T")
SettingsT = TypeVar("SettingsT", bound=ManagedNodeSettings)
_IDLE = {"active": "", "configuring": "The models are loading."}

# rclpy's own `change_state` would load the models on the executor's thread. It cannot be left out
# without the other lifecycle services, so it moves to a hidden name, and ours takes its place.
_QUEUED_CHANGE = "~/queued_change_state"
_REMAPPINGS = [
    "--ros-args",
    *("-r", "~/change_state:=~/_change_state"),
    *("-r", f"{_QUEUED_CHANGE}:=~/change_state"),
]


class _Step(NamedTuple):
    label: str
    during: str
    goal: str


_SHUTDOWN = _Step("shutdown", "shuttingdown", "finalized")
_OPEN_STEPS = {
    "unconfigured": {
        Transition.TRANSITION_CONFIGURE: _Step("configure", "configuring", "inactive"),
        Transition.TRANSITION_UNCONFIGURED_SHUTDOWN: _SHUTDOWN,
    },
    "inactive": {
        Transition.TRANSITION_ACTIVATE: _Step("activate", "activating", "active"),
        Transition.TRANSITION_CLEANUP: _Step("cleanup", "cleaningup", "unconfigured"),
        Transition.TRANSITION_INACTIVE_SHUTDOWN: _SHUTDOWN,
    },
    "active": {
        Transition.TRANSITION_DEACTIVATE: _Step("deactivate", "deactivating", "inactive"),
        Transition.TRANSITION_ACTIVE_SHUTDOWN: _SHUTDOWN,
    },
    "finalized": {},
}


class ManagedNode(LifecycleNodeMixin, SettingsNode[SettingsT]):
    """A lifecycle node whose subclass fills in `load`, `unload`, `pause` and `watch`.

    Args:
        name: The node's name.
        kind: The model of its settings. A `threads` of 0 becomes half of the cores.

    Attributes:
        state: The label of its lifecycle state, such as "configuring" or "active".
        is_active: Whether it is to work. It turns False as soon as the node closes.
        diagnostics: Takes the node's faults, and publishes them each second.
        waiting: The callback group for callbacks that await the worker.
    """

    def __init__(self, name: str, kind: type[SettingsT]) -> None:
        SettingsNode.__init__(self, name, kind, _REMAPPINGS)
        # Threads of one model wait for each other, so two nodes on the same cores are both slow.
        threads = self.settings.threads or max(len(os.sched_getaffinity(0)) // 2, 1)
        self.settings = self.settings.model_copy(update={"threads": threads})
        import_torch_if_used(self.settings.as_group(Settings))
        self.waiting = ReentrantCallbackGroup()
        LifecycleNodeMixin.__init__(self)
        self.diagnostics = Diagnostics(self)
        self.state, self.is_active = "unconfigured", False
        self._worker = ThreadPoolExecutor(1)
        self._failure: BaseException | None = None
        self._load_error: Exception | None = None
        self.create_service(
            ChangeState, _QUEUED_CHANGE, self._serve_change, callback_group=self.waiting
        )
        self.create_timer(1.0, self._check, clock=Clock())

    def load(self) -> None:
        """Get the models and files, on the worker. An exception makes `configure` fail."""

    def unload(self) -> None:
        """Give back what `load` got, if anything. It runs on the worker."""

    def pause(self) -> None:
        """End what is under way, since the node has ceased to be active. Any thread may call it."""

    def watch(self) -> dict[str, object]:
        """Give figures for the diagnostics. The executor calls it each second while active."""
        return {}

    @property
    def idle(self) -> str:
        """Why the node is not at work; "" if it is."""
        return _IDLE.get(self.state, f"The {self.get_name()} node is {self.state}.")

    def start(self) -> None:
        """With `autostart`, have the worker configure and activate. A failure ends the node."""
        if self.settings.autostart:
            self.submit(self._autostart)

    def close(self) -> None:
        """Stop working, and wait for `unload` unless the node is still loading."""
        was_loading = self.state == "configuring"
        self.is_active = False
        self.pause()
        unloaded = self._worker.submit(self.unload)
        if not was_loading:  # A download may take minutes, and there is nothing to save yet.
            unloaded.result()

    def submit(self, work: Callable[[], T]) -> Future[T]:
        """Run `work` on the worker, in order of arrival. An exception in it ends the node."""

        def note_failure(done: Future[T]) -> None:
            self._failure = self._failure or done.exception()

        future = self._worker.submit(work)
        future.add_done_callback(note_failure)
        return future

    def on_configure(self, _: object) -> Any:
        """Call `load`. If it raises, keep the reason, `unload` and fail the transition."""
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
        """Set `is_active`, and log that the node is ready."""
        self.is_active = True
        self.get_logger().info("Ready.")
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, _: object) -> Any:
        """Clear `is_active` and the faults, and call `pause`."""
        self.is_active = False
        self.pause()
        self.diagnostics.clear()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, _: object) -> Any:
        """Call `unload`."""
        self.unload()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: object) -> Any:
        """Deactivate and clean up, from whichever state."""
        self.on_deactivate(state)
        return self.on_cleanup(state)

    def _autostart(self) -> None:
        self._change(Transition(label="configure"))
        if self._load_error:
            raise self._load_error
        self._change(Transition(label="activate"))

    async def _serve_change(self, request: ChangeState.Request, response: Any) -> Any:
        changed = self.submit(lambda: self._change(request.transition))
        response.success = await finished(self, changed)
        return response

    def _change(self, asked: Transition) -> bool:
        """rclpy has no public way to read the state, so every transition is followed here."""
        before, steps = self.state, _OPEN_STEPS[self.state]
        by_label = {step.label: step for step in steps.values()}
        if (step := by_label.get(asked.label) if asked.label else steps.get(asked.id)) is None:
            refusal = f"Refused the transition '{asked.label or asked.id}': the node is {before}."
            self.get_logger().warning(refusal)
            return False
        self.state = step.during
        result = getattr(self, f"trigger_{step.label}")()
        if result == TransitionCallbackReturn.SUCCESS:
            self.state = step.goal
        else:
            self.state = before if result == TransitionCallbackReturn.FAILURE else "unconfigured"
        return bool(result == TransitionCallbackReturn.SUCCESS)

    def _check(self) -> None:
        if self._failure:
            raise self._failure
        figures = self.watch() if self.is_active else {}
        self.diagnostics.publish(self.idle, {"state": self.state, **figures})
