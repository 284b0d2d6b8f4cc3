"""A similarity for each pair of photos. The larger it is, the more alike they are."""

from gaplens.models.shared.pair_scores import PairScorer


class Similarities(PairScorer):
    similarities: str

    column = "similarity"
