"""A similarity for each pair of photos. The larger it is, the more alike they are."""

from gaplens.models.shared.matcher import Matcher


class Similarities(Matcher):
    similarities: str

    column = "similarity"
