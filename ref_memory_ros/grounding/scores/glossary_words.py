"""Words that a request is measured against. A request may use any other.

A cosine between a picture and a phrase means little alone: a blurred or dark picture scores low
with everything. What counts is how it compares with the picture's best rivals among these.
"""


def _listed(text: str) -> tuple[str, ...]:
    return tuple(each.strip() for each in text.split(","))


THINGS = _listed(
    """
    mug, cup, paper cup, drinking glass, wine glass, bottle, water bottle, wine bottle,
    spray bottle, can, soda can, tin of food, jar, bowl, plate, pot, pan, kettle, teapot, jug,
    vase, flask, tray, basket, bucket, box, cardboard box, cereal box, box of tea, carton,
    milk carton, juice carton, food container, bag, packet, bag of crisps, tube of crisps, tube,
    lid, coaster, napkin, spoon, fork, knife, chopsticks, spatula, ladle, whisk, peeler, grater,
    tongs, bottle opener, cutting board, salt shaker, sponge, cloth, towel, brush, toothbrush,
    toothpaste, soap, shampoo, deodorant, comb, razor, tissue box, paper roll, pill bottle,
    lipstick, ball, tennis ball, block, cube, toy, toy brick, toy car, soft toy, doll, figurine,
    rubber duck, dice, puzzle cube, playing cards, book, notebook, magazine, folder, binder,
    sheet of paper, envelope, card, sticky notes, pen, pencil, marker, crayon, eraser, ruler,
    scissors, stapler, hole punch, tape, glue, paper clip, calculator, pencil case, hammer,
    screwdriver, wrench, pliers, drill, saw, clamp, tape measure, paintbrush, screw, bolt, gear,
    padlock, battery, cable, charger, flashlight, lighter, light bulb, circuit board, key,
    wallet, coin, watch, glasses, phone, tablet, remote control, computer mouse, keyboard,
    laptop, monitor, game controller, camera, headphones, speaker, microphone, usb stick, disc,
    lamp, candle, clock, picture frame, plant, flower, stone, apple, banana, orange, lemon,
    lime, pear, peach, plum, kiwi, mango, avocado, grapes, strawberry, melon, pineapple, tomato,
    carrot, cucumber, bell pepper, broccoli, onion, garlic, potato, mushroom, corn, egg, nut,
    bread, sandwich, cheese, pizza, cake, donut, cookie, chocolate bar, sweets, shoe, sock, hat,
    glove, backpack, umbrella, pillow
    """
)
"""The robot may call a thing any of these."""
NEVER_SAID = _listed("person, hand, dog, cat, bird, horse, cow, robot, table, chair, shadow")
NOUNS = (*THINGS, *NEVER_SAID)
ALSO_CALLED = {
    "cube": "box block",
    "block": "box cube",
    "carton": "box",
    "mug": "cup",
    "cup": "mug",  # The handle is often out of sight.
    "tin of food": "can",
}
"""Other words that are true of these nouns."""
_BY_WIDER_WORD = {
    "fruit": "apple, banana, orange, lemon, lime, pear, peach, plum, kiwi, mango, grapes, "
    "strawberry, melon, pineapple",
    "vegetable veg veggie": "tomato, carrot, cucumber, bell pepper, broccoli, onion, potato, corn",
    "drink beverage": "water bottle, wine bottle, soda can, milk carton, juice carton",
    "soda pop fizzy soft": "soda can",
    "snack chips": "bag of crisps, tube of crisps",
    "tin": "can, soda can",
    "dish": "bowl, plate",
    "tumbler": "drinking glass",
    "cutlery utensil": "spoon, fork, knife, chopsticks, spatula, ladle, whisk",
    "tool": "hammer, screwdriver, wrench, pliers, drill, saw, clamp, tape measure",
    "spanner": "wrench",
    "torch": "flashlight",
    "biro ballpoint": "pen",
    "highlighter felt tip": "marker",
    "textbook novel paperback": "book",
    "notepad": "notebook",
    "mobile cellphone smartphone": "phone",
    "screen display": "monitor",
    "computer": "laptop",
    "biscuit": "cookie",
    "candy": "sweets, chocolate bar",
    "spectacles": "glasses",
    "read": "book, magazine",
    "write draw": "pen, pencil, marker, crayon",
    "cut slice": "scissors, knife",
    "stir": "spoon, whisk",
    "staple": "stapler",
    "wipe": "sponge, cloth, towel, napkin, paper roll",
}
WIDER_WORDS = {
    noun: " ".join(key for key, nouns in _BY_WIDER_WORD.items() if noun in _listed(nouns))
    for noun in THINGS
}
"""For each thing, the model-written synonyms, classes and purposes by which people ask for it."""
COLOURS = _listed(
    "red, orange, yellow, green, blue, purple, pink, brown, black, white, grey, silver, transparent"
)
PRINTS = _listed(
    """
    water, juice, sugar, flour, honey, pepper, oil, cream, lemon, fresh, light, classic,
    original, bio, hello, love, mint, paint, glue, nuts, wine, beer, crisps, tools
    """
)


def colour_of(colour: str) -> str:
    """The caption for a colour. A kind needs none: on real tables, bare nouns do best."""
    return f"a photo of a {colour} object."


def print_of(words: str) -> str:
    """The caption that stands for a thing with `words` written on it."""
    return f'a label that says "{words}".'
