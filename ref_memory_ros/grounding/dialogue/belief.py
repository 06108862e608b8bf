"""Which object each mention of a dialogue was about, as a beam of weighted readings.

A reading assigns every mention to an object. A new mention extends each reading by each candidate:

    weight *= P(candidate | the words, the reading) * evidence(candidate)

So what is seen or corrected later also changes what an earlier "it" is taken to have meant.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.dialogue.link_network import LinkNetwork
from ref_memory_ros.grounding.dialogue.mention_pairs import Remark, compare

NOBODY = -1
_BEAM_WIDTH = 128
_MAX_REMARKS = 200
_PRUNING_MARGIN = 14.0  # In log weight, below the best reading.


class Belief:
    """A beam search over which object each recent mention meant.

    Args:
        links: The network that scores a mention against the earlier ones.
        timeout_s: After how many seconds an earlier mention no longer counts as recent.

    Attributes:
        remarks: The latest mentions, oldest first.
    """

    def __init__(self, links: LinkNetwork, timeout_s: float) -> None:
        self._links = links
        self._timeout_s = timeout_s
        self.remarks: list[Remark] = []
        self._corrected: set[Remark] = set()
        self._readings = np.zeros((1, 0), np.int64)
        self._log_weights = np.zeros(1)

    @property
    def guessed(self) -> list[Remark]:
        """The remarks that nobody has corrected or confirmed."""
        return [each for each in self.remarks if each not in self._corrected]

    def weigh(self, remark: Remark, ids: Sequence[int], evidence: Floats) -> Floats:
        """Extend each reading by each candidate for a new remark, without changing the belief.

        Args:
            remark: The new mention.
            ids: The candidates' object IDs.
            evidence: A log likelihood for each candidate, from all but the dialogue's words.

        Returns:
            Log weights, readings x candidates.
        """
        own, pairs = compare(remark, self.remarks, self._timeout_s)
        owners = np.full(self._readings.shape, len(ids))
        for slot, object_id in enumerate(ids):
            owners[self._readings == object_id] = slot
        prior = log_softmax(self._links(own, pairs, owners, len(ids)), axis=1)
        return np.asarray(self._log_weights[:, None] + prior + evidence)

    def add(self, remark: Remark, ids: Sequence[int], weights: Floats) -> None:
        """Add a remark, and keep the best of the readings whose `weights` came from `weigh`."""
        best = np.argsort(-weights, axis=None, kind="stable")[:_BEAM_WIDTH]
        rows, slots = np.unravel_index(best, weights.shape)
        readings = np.column_stack([self._readings[rows], np.array(ids)[slots]])
        self.remarks = [*self.remarks, remark][-_MAX_REMARKS:]
        self._keep(readings[:, -_MAX_REMARKS:], weights[rows, slots])

    def add_settled(self, remark: Remark, object_id: int) -> None:
        """Add a mention whose object was found some other way; NOBODY if it meant no single one."""
        self.add(remark, [object_id], self._log_weights[:, None])

    def note_departure(self, event: Remark, object_id: int) -> None:
        """Weigh the readings anew after an object has left the candidates of `event`.

        What is taken away is most often what was just talked about.
        """
        ids = sorted(event.moment.candidates)
        weights = self.weigh(event, ids, np.zeros(len(ids)))
        self._keep(self._readings, weights[:, ids.index(object_id)])

    def correct(self, remark: Remark, object_id: int) -> None:
        """Keep the readings in which `remark` meant this object or, with none, make all say so."""
        if remark not in self.remarks:
            return
        self._corrected = self._corrected.intersection(self.remarks) | {remark}
        column = self.remarks.index(remark)
        agree = self._readings[:, column] == object_id
        if agree.any():
            self._keep(self._readings[agree], self._log_weights[agree])
        else:
            self._readings[:, column] = object_id

    def deny(self, remark: Remark, object_id: int) -> None:
        """Drop the readings in which `remark` meant this object. If all do, it meant NOBODY."""
        if remark in self.remarks:
            meant = self._readings[:, self.remarks.index(remark)]
            if (meant == object_id).all():
                meant[:] = NOBODY
            else:
                self._keep(
                    self._readings[meant != object_id], self._log_weights[meant != object_id]
                )

    def likeliest(self) -> list[tuple[Remark, int]]:
        """The best reading: each mention, oldest first, with its object."""
        best = self._readings[np.argmax(self._log_weights)]
        return list(zip(self.remarks, best.tolist(), strict=True))

    def _keep(self, readings: np.ndarray, log_weights: Floats) -> None:
        likely = log_weights >= log_weights.max() - _PRUNING_MARGIN
        self._readings = readings[likely]
        self._log_weights = log_weights[likely] - logsumexp(log_weights[likely])


def marginal(weights: Floats) -> Floats:
    """The probability of each candidate over all readings, from the result of `Belief.weigh`."""
    return np.asarray(softmax(logsumexp(weights, axis=0)))
