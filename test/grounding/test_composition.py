"""Spatial language on made-up arrangements: the real tagger, with looks that are simply given."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import Place
from ref_memory_ros.grounding.scores.arrangement import Arrangement
from ref_memory_ros.grounding.scores.executor import Executor
from ref_memory_ros.grounding.scores.sides import IN_PLACE, from_either_side
from ref_memory_ros.grounding.weights import shipped_weights
from ref_memory_ros.language.references.description_parser import DescriptionParser
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.models.loader import Models

COLOURS = {"r": "red", "g": "green", "b": "blue", "y": "yellow"}


def parse(text):
    parser = DescriptionParser(Models(Settings()).tagger("descriptions"))
    return parser.parse(parse_mention(text).phrase)


class Table:
    """Blocks from a drawing whose top is far away. A letter is a colour, and a capital is big."""

    def __init__(self, drawing):
        cells = [
            (letter, column, row)
            for row, line in enumerate(drawing.split("/"))
            for column, letter in enumerate(line)
            if letter != "."
        ]
        self.cells = [(column, row) for _, column, row in cells]
        self._colours = [COLOURS[letter.lower()] for letter, _, _ in cells]
        centres = 50 + 44 * np.array(self.cells)
        halves = [30 if letter.isupper() else 20 for letter, _, _ in cells]
        boxes = [(*(at - half), *(at + half)) for at, half in zip(centres, halves, strict=True)]
        self._arrangement = Arrangement.of([Place(box, (640, 480)) for box in boxes])

    def fits(self, head):
        said = set(head.split()) & set(COLOURS.values())
        return np.array([float(not said or each in said) for each in self._colours])

    landmark_fits = fits

    def presence(self, head):
        return self.fits(head).max()

    def named(self, _):
        return None

    def read(self, text, is_facing=False):
        description = parse(text)

        def place(reading):
            executor = Executor(self, self._arrangement, shipped_weights().softness, reading)
            return executor.choose(executor.workable(description), self.fits(description.looks))

        return from_either_side(description, place, is_facing)

    def meant(self, text, is_facing=False):
        """The column and row of the block that clearly fits best, if one does."""
        placement = self.read(text, is_facing).placement
        second, best = np.sort(placement.scores)[-2:]
        is_clear = placement.truth >= IN_PLACE and second < best / 2
        return self.cells[placement.scores.argmax()] if is_clear else None


ROW = "g.g.b.g.g"
GRID = "g.g.g//g.g.g//g.g.g"
CHAIN = "gyb.....y.g//....g"
GROUPS = "ggg....gg//.....g"


@pytest.mark.parametrize(
    ("drawing", "text", "cell"),
    [
        (ROW, "the rightmost green block", (8, 0)),
        (ROW, "the third green block from the left", (6, 0)),
        (ROW, "the second green one from the right", (6, 0)),
        (ROW, "the fifth green block from the left", None),
        (ROW, "the green block directly to the left of the blue block", (2, 0)),
        (ROW, "the green block next to the blue block", None),
        (ROW, "the green block next to the blue block, on the right", (6, 0)),
        ("g.b.g.y.g", "the green block between the blue block and the yellow one", (4, 0)),
        ("g.b.g.b.g", "the green block between two blue blocks", (4, 0)),
        ("gb..g.b", "the green block touching a blue block", (0, 0)),
        ("gb...g", "the green block that is not next to the blue block", (5, 0)),
        ("b.g..g..g", "the green block second closest to the blue block", (5, 0)),
        ("b.g..g..g", "the green block farthest from the blue block", (8, 0)),
        ("g//b//g", "the green block that has a blue block behind it", (0, 4)),
        (GRID, "the block in the back left corner", (0, 0)),
        (GRID, "the middle block in the front row", (2, 4)),
        (GRID, "the second block from the left in the back row", (2, 0)),
        (GRID, "the block in the centre of the table", (2, 2)),
        (GROUPS, "the middle block in the group of three", (1, 0)),
        (GROUPS, "the green block that is by itself", (5, 2)),
        ("g.G.g.B", "the biggest green block", (2, 0)),
        ("g.g", "the green block, not the left one", (2, 0)),
        (CHAIN, "the green one nearest the yellow one that is by itself", (10, 0)),
        (CHAIN, "the green block next to the yellow block that is touching a blue block", (0, 0)),
        (CHAIN, "Find the blue block. Pick up the green block closest to it.", (0, 0)),
        (CHAIN, "Look for a green block. It is the one closest to you. Pick it up.", (4, 2)),
    ],
)
def test_spatial_words_compose(drawing, text, cell):
    assert Table(drawing).meant(text) == cell


IN_OTHER_LANGUAGES = {
    (ROW, (2, 0)): [
        "il secondo cubo verde da sinistra",
        "der zweite grüne Würfel von links",
        "el segundo cubo verde desde la izquierda",
        "le deuxième cube vert en partant de la gauche",
        "从左数第二个绿色方块",
    ],
    ("g.b.g.y.g", (4, 0)): [
        "il cubo verde tra il cubo blu e quello giallo",
        "der grüne Würfel zwischen dem blauen und dem gelben Würfel",
        "el cubo verde entre el cubo azul y el amarillo",
        "le cube vert entre le cube bleu et le cube jaune",
        "蓝色方块和黄色方块之间的绿色方块",
    ],
    (CHAIN, (10, 0)): [
        "il cubo verde più vicino al cubo giallo che è da solo",
        "der grüne Würfel neben dem gelben Würfel, der allein steht",
        "el cubo verde más cercano al cubo amarillo que está solo",
        "le cube vert le plus proche du cube jaune qui est tout seul",
        "离单独的黄色方块最近的绿色方块",
    ],
    ("r.g", (2, 0)): [
        "non quello rosso",
        "nicht der rote",
        "no el rojo",
        "pas le rouge",
        "不是红色的",
    ],
    ("g.G.g.B", (2, 0)): [
        "il cubo verde più grande",
        "der größte grüne Würfel",
        "el cubo verde más grande",
        "le plus gros cube vert",
        "最大的绿色方块",
    ],
}


@pytest.mark.parametrize(
    ("drawing", "cell", "text"),
    [(*key, text) for key, texts in IN_OTHER_LANGUAGES.items() for text in texts],
)
def test_they_compose_in_every_language(drawing, cell, text):
    assert Table(drawing).meant(text) == cell


@pytest.mark.parametrize(
    ("mine", "yours"),
    [
        ("the block on my left", "the block on your left"),
        ("il cubo alla mia sinistra", "il cubo alla tua sinistra"),
        ("der Würfel links von mir", "der Würfel links von dir"),
        ("el cubo a mi izquierda", "el cubo a tu izquierda"),
        ("le cube à ma gauche", "le cube à ta gauche"),
        ("我左边的方块", "你左边的方块"),
    ],
)
def test_my_left_turns_with_the_speaker_and_your_left_does_not(mine, yours):
    table = Table("g..g")
    assert [table.meant(mine, is_facing) for is_facing in (False, True)] == [(0, 0), (3, 0)]
    assert [table.meant(yours, is_facing) for is_facing in (False, True)] == [(0, 0), (0, 0)]
    assert table.read(mine, None).needs_side
    assert not table.read(yours, None).needs_side


@pytest.mark.parametrize(
    "name",
    ["the sun cream", "my back scratcher", "the mug with a big handle on top", "la crema solare"],
)
def test_a_name_stays_whole(name):
    description = parse(name)
    assert (description.is_plain, description.head) == (True, name)


@pytest.mark.parametrize("text", ["la scatola rossa", "la caja roja", "红色的盒子"])
def test_everyday_words_are_judged_in_english(text):
    assert (parse(text).head, parse(text).looks) == (text, "the red box")


@pytest.mark.parametrize("text", ["anything but the red ball", "the non-red ball"])
def test_an_exclusion_is_not_read_as_a_description(text):
    description = parse(text)
    assert [(each.name, "red" in each.anchors[0].head) for each in description.relations] == [
        ("not", True)
    ]
    assert "red" not in description.head


JUMBLE = "the green blue block not left of between and second row group three my your next to , ."


@given(
    st.one_of(st.text(max_size=40), st.lists(st.sampled_from(JUMBLE.split())).map(" ".join)),
    st.sampled_from(["g", "gb", CHAIN]),
)
def test_any_text_gives_finite_scores(text, drawing):
    placement = Table(drawing).read(text, True).placement
    assert np.isfinite([*placement.scores, placement.truth]).all()
