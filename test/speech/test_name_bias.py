import pytest

from ref_memory_ros.speech.name_bias import says_name, with_names


@pytest.mark.parametrize(
    ("plain", "biased", "name"),
    [
        ("Get the Jackson box.", "Get the jaxon box.", "the jaxon box"),
        ("Don't get Neve's mug.", "Don't get Niamh's mug.", "niamh's mug"),
        ("Prendi la tazza chiotto.", "Prendi la tazza Kyoto.", "la tazza kyoto"),
        ("Gib mir den Kioto Becher.", "Gib mir den Kyoto-Becher.", "der kyoto becher"),
        ("Prends l'éponge Zoli.", "Prends l'éponge Zolly.", "l'éponge zolly"),
        ("把小兰杯给我。", "把小蓝杯给我。", "我的小蓝杯"),
        ("Back stir, get the mug.", "Baxter, get the mug.", "Baxter"),
    ],
)
def test_a_name_is_taken_over_in_each_language(plain, biased, name):
    assert says_name(biased, name)
    assert with_names(plain, biased, [name]) == biased


@pytest.mark.parametrize(
    ("plain", "biased", "name"),
    [
        ("Not the mug.", "Nora's mug.", "nora's mug"),
        ("Don't get the gizmoe.", "Go get a gizmo.", "gizmo"),
        ("Nimm nicht den Becher.", "Nimm Nikos Becher.", "nikos becher"),
        ("Non la tazza.", "Nonna tazza.", "nonna tazza"),
        ("No la taza.", "Lola taza.", "lola"),
        ("Prends pas le bol.", "Prends papa bol.", "papa bol"),
        ("别拿杯子。", "贝拉杯子。", "贝拉杯子"),
        ("Get the Jackson box and then the fork.", "Get the jaxon box.", "the jaxon box"),
        ("Prendi la tazza.", "Take my tea mug.", "my tea mug"),
    ],
)
def test_a_name_does_not_replace_a_refusal_a_clause_or_a_language(plain, biased, name):
    assert with_names(plain, biased, [name]) == plain


def test_only_the_name_is_taken_from_the_biased_reading():
    named = with_names("Ne prends pas le bol Zoli ?", "Reprends le bol Zolly.", ["le bol zolly"])
    assert named == "Ne prends pas le bol Zolly ?"
