"""A distance for each pair of photos. The smaller it is, the more alike they are."""

from gaplens.models.similarities import PairScorer


class Distances(PairScorer):
    distances: str

    column = "distance"
    opposite = ("similarities", "similarity")
    is_distance = True
