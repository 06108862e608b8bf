from dataclasses import replace

from ref_memory_ros.benchmarks.speech.spoken_commands import SpokenTrial, summarise
from ref_memory_ros.benchmarks.speech.word_error_rate import score


def test_spelling_is_no_word_error_and_an_unheard_clip_is():
    figures = score(["ten red mugs", "blue box"], ["10 red mugs.", ""])
    assert figures == {"human_words": 5, "word_error_rate": 0.4}


def test_a_question_is_no_success_and_a_wrong_owner_is_a_name_error():
    said = "Get Niamh's mug."
    right = SpokenTrial(
        "a", said, said, "right", "right", "Niamh's mug", "Get Neve's mug.", False, 1.0
    )
    figures = summarise([right, replace(right, outcome="question")])
    assert (figures["success"], figures["questions"]) == (0.5, 1)
    assert (figures["name_errors_biased"], figures["name_errors_unbiased"]) == (0, 2)
