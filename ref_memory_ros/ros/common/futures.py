"""Lets a callback wait for another thread, while the executor goes on with everything else."""

from concurrent import futures
from typing import TypeVar

from rclpy.node import Node
from rclpy.task import Future

T = TypeVar("T")


def ready(result: T) -> futures.Future[T]:
    """Give a future that already has this result."""
    future: futures.Future[T] = futures.Future()
    future.set_result(result)
    return future


async def finished(node: Node, work: futures.Future[T]) -> T:
    """Await `work` in a callback of `node`, and give its result or raise its exception.

    The callback needs a reentrant callback group.
    """
    done = Future(executor=node.executor)

    def wake(_: object) -> None:
        done.set_result(None)
        if executor := node.executor:
            executor.wake()

    work.add_done_callback(wake)
    await done
    return work.result()
