"""What corrections settle outright, whatever the scores say."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.types import Mask
from ref_memory_ros.grounding.types import Candidate

_SHORT_NAME = 3  # In longer phrases the order of the words matters.


@dataclass(frozen=True, eq=False)
class NameOverrides:
    """What the candidates' histories settle about a mention. Each mask has an entry a candidate.

    Attributes:
        taught: It is the candidate that was last taught this name.
        denied: The last correction of it with these words was a denial.
        assumed: These very words went to it before, and nobody objected.
        own: The mention has an owner, and this object was taught as theirs.
        someone_elses: The mention has an owner, and this object was taught as another's only.
    """

    taught: Mask
    denied: Mask
    assumed: Mask
    own: Mask
    someone_elses: Mask


def name_overrides(
    mention: Mention, candidates: Sequence[Candidate], has_landmark: bool = False
) -> NameOverrides:
    """Find which candidates were taught, denied or assumed to have the name `mention`.

    The same name counts first, then a short rewording, and then a part of a name by its owner.
    A mention that `has_landmark` is no rewording: "the mug on the box" is not "the box on the mug".
    """

    def rewords(name: Mention) -> bool:
        """Whether the mention rewords `name`, as "the mug for tea" does "my tea mug"."""
        if name.content != mention.content or not 0 < len(name.content) <= _SHORT_NAME:
            return False
        same_owner = name.owner == mention.owner
        is_shared = mention.owner is None and len(name.content) > 1
        return (same_owner or is_shared) and not has_landmark

    taught, denied = _latest_corrections(candidates, mention.same_name)
    if not taught.any():
        taught, denied_too = _latest_corrections(candidates, rewords, one_per_owner=True)
        taught, denied = taught & ~denied, denied | denied_too
    if not taught.any() and mention.owner is not None:
        # "My mug", from the owner of "my tea mug".
        taught = ~denied & _any(
            candidates,
            "taught",
            lambda name: name.owner == mention.owner and mention.content <= name.content,
        )
    assumed = _any(candidates, "assumed", mention.same_name)
    if mention.owner is None:
        return NameOverrides(taught, denied, assumed, *np.zeros((2, len(candidates)), bool))
    own = _any(candidates, "taught", lambda name: name.owner == mention.owner)
    others = _any(candidates, "taught", lambda name: name.owner not in (None, mention.owner))
    return NameOverrides(taught, denied, assumed, own, others & ~own)


def _any(candidates: Sequence[Candidate], origin: str, fits: Callable[[Mention], bool]) -> Mask:
    return np.array(
        [
            any(said.origin == origin and fits(said.mention) for said in each.history)
            for each in candidates
        ]
    )


def _latest_corrections(
    candidates: Sequence[Candidate], fits: Callable[[Mention], bool], one_per_owner: bool = False
) -> tuple[Mask, Mask]:
    """Which candidate was taught a fitting name last, and which were last denied one."""
    corrections = [
        (index, said)
        for index, candidate in enumerate(candidates)
        for said in candidate.history
        if said.origin != "assumed" and fits(said.mention)
    ]
    corrections.sort(key=lambda pair: pair[1].id)
    denied = np.zeros(len(candidates), bool)
    bearers: dict[str | None, int] = {}
    for index, said in corrections:
        denied[index] = said.origin == "denied"
        if said.origin == "taught":
            owner = said.mention.owner if one_per_owner else None
            if owner is None:
                bearers.clear()
            bearers[owner] = index
    return np.isin(np.arange(len(candidates)), list(bearers.values())) & ~denied, denied
