"""A distance for each pair of photos. The smaller it is, the more alike they are."""

from gaplens.models.shared.matcher import Matcher


class Distances(Matcher):
    distances: str

    column = "distance"
    is_distance = True
