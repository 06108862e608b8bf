"""Grounding: from a mention and some candidates to a ranking and a decision.

A *mention* is the words that pick out one object, such as "my tea mug", and the *candidates* are
the objects that it may mean. Start at `resolver`. It has them scored by `ranker`, which fuses the
`scores`, and `policy` then decides whether to act or to ask. `dialogue` adds what was said before.

The *caption* encoder embeds text beside pictures. The *sentence* encoder compares text with text.
"""
