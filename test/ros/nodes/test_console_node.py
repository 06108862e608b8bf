"""A person at a browser, with the real nodes behind the page."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from browsing import box_of, chromium, lacks, needs_chromium, on_picture, opened, press, send, shows
from geometry_msgs.msg import PointStamped
from hosted import hosted
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from ros_tools import is_at
from scenes import GREEN_CAN
from std_srvs.srv import Trigger

from ref_memory_ros.ros.common.conversions import xyz
from ref_memory_ros.ros.common.topics import CLICKS
from ref_memory_ros.ros.nodes.console.node import ConsoleNode
from ref_memory_ros.ros.nodes.grounding.node import GroundingNode
from ref_memory_ros.ros.nodes.perception.node import PerceptionNode

pytestmark = needs_chromium


def test_the_page_teaches_edits_points_and_stops_through_the_nodes(tmp_path):
    async def never_answer(*_):
        await Future()

    def browse():
        with chromium() as browser, opened(browser, url) as page:
            page.get_by_label("Your name").fill("Ana")
            box_of(page, can_id).wait_for()
            send(page, "fetch my Gizmo")
            shows(page, "#why", "my Gizmo")
            box_of(page, can_id).click()
            shows(page, ".label.target", "Ana's Gizmo")
            shows(page, ".card:has(canvas[width])", "“Ana's Gizmo” taught by Ana")
            send(page, "nice weather today")
            shows(page, "#dialogue", "heard no request")
            assert page.locator("#dialogue .said").count() == 2

            press(page, f"Edit object {can_id}")
            press(page, "Forget this thing")
            lacks(page, ".card", "Gizmo")
            press(page, "Undo")
            shows(page, ".label", "Ana's Gizmo")

            send(page, "put my Gizmo there")
            shows(page, "#question", "Where should it go?")
            page.mouse.click(*on_picture(page, 0.5, 0.75))
            lacks(page, "#question")
            assert not page.locator("#dialogue", has_text="outside this page").count()

            press(page, "Stop")
            shows(page, "#alarm", "Use the robot's emergency stop.")
            shows(page, "#dialogue", "Stopped.")
            lacks(page, ".box.target")

    with hosted(send_picks=False, memory_file=str(tmp_path / "memory.db"), console_port=0) as host:
        host.node.create_service(
            Trigger, "halt", never_answer, callback_group=ReentrantCallbackGroup()
        )
        host.listen(PointStamped, CLICKS)
        host.start(PerceptionNode)
        host.start(GroundingNode)
        url = host.start(ConsoleNode).server.url
        assert url.startswith("http://127.0.0.1:")
        host.film_table()
        objects = host.next("objects", lambda m: sum(it.solid.valid for it in m.objects) == 3)
        can_id = next(each.id for each in objects.objects if is_at(each.solid.pose, GREEN_CAN))
        with ThreadPoolExecutor(1) as person:  # This thread spins the nodes.
            browsing = person.submit(browse)
            host.until(browsing.done)
        browsing.result()
        (click,) = host.heard[CLICKS]
        x, y, z = xyz(click.point)
        assert click.header.frame_id == "base" and np.allclose((x, z), 0, atol=0.01) and y < -0.05
