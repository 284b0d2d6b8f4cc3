"""One catalog row."""

from dataclasses import dataclass

from embeddings.photos.files import Photo


@dataclass(slots=True)
class Entry:
    image_id: str
    file: str
    file_row: int
    country: str | None
    region: str | None
    place: str | None
    income: float | None
    topics: list[str]
    photo: Photo | None
    fault: str | None = None
    is_outside_sample: bool = False
    exclusion: str | None = None  # why the user left it out
    groups: tuple[str | float | None, ...] = ()  # one value for each of the user's own axes
    unknown_topics: tuple[str, ...] = ()  # those that it may or may not have
    person_1: str | None = None  # where the row is a pair of photos
    person_2: str | None = None
    exclusion_category: str = "exclude"

    @property
    def is_usable(self) -> bool:
        return self.fault is None and self.exclusion is None and not self.is_outside_sample

    @property
    def facts(self) -> tuple[object, ...]:
        """What the row says of its image, wherever the row and the photo are stored."""
        known = self.image_id, self.country, self.region, self.place, self.income, self.topics
        return (*known, self.unknown_topics) if self.unknown_topics else known
