"""Photos that a search for their label missed, beside those that it returned instead."""

from gaplens.base.formatting import percent, points, with_interval
from gaplens.report.exhibits import Exhibit, Strip, View, require
from gaplens.warehouse import Record

_TOPICS, _PHOTOS = 3, 4


def gallery(view: View) -> Exhibit:
    """Examples from the topics with the widest gaps, or else from those with the lowest recall."""
    chosen = {}  # by heading: a topic, and the quartile to take its missed photos from
    for row in [row for row in gaps_in_order(view) if row["gap"]][:_TOPICS]:
        heading = f"{row['topic']}: rich minus poor is {with_interval(row, 'gap', points)} points"
        chosen[heading] = row["topic"], "poor" if row["gap"] > 0 else "rich"
    rest = f"and forgotten > 0 order by is_thin_evidence, recall, md5(topic) limit {_TOPICS}"
    for row in [] if chosen else view.rows("recall_by_topic", rest):
        heading = f"{row['topic']}: recall is {with_interval(row, 'recall', percent)}"
        chosen[heading] = row["topic"], ""
    require(chosen, "no photo was forgotten")
    strips = {heading: _missed_and_retrieved(view, *choice) for heading, choice in chosen.items()}
    rows = [row for pair in strips.values() for strip in pair.values() for row in strip]
    photos = view.photos([row["image_id"] for row in rows])

    def strip(heading: str, shown: list[Record]) -> Strip:
        readable = [row for row in shown if row["image_id"] in photos]
        return Strip(heading, [(row["image_id"], _caption(row)) for row in readable])

    pictures = {title: [strip(*each) for each in pair.items()] for title, pair in strips.items()}
    note = (
        "A few topics with wide gaps or low recall; any other is under “On what”. The forgotten "
        "photos are an arbitrary few, and the others are the highest-ranked intruders."
    )
    return Exhibit("pair_outcomes and retrievals", rows, note, gallery=pictures)


def gaps_in_order(view: View) -> list[Record]:
    """The topics' gaps. Significant ones come first, and wider ones before narrower."""
    return view.rows(
        "gap_by_topic", "order by is_discovery desc, is_thin_evidence, abs(gap) desc, md5(topic)"
    )


def _missed_and_retrieved(view: View, topic: str, quartile: str) -> dict[str, list[Record]]:
    """A topic's missed photos and its wrongly retrieved ones, by heading. If `quartile` is not
    empty, the missed photos are from that quartile."""

    def rows(table: str, outcome: str, rest: str) -> list[Record]:
        described = f"""(
            select model, prompt, topic, '{outcome}' as outcome, image_id, score, images.country,
                images.quartile, (
                    select string_agg(labels.topic, '; ' order by labels.topic)
                    from image_topics as labels where labels.image_id = shown.image_id
                ) as labels
            from {table} as shown left join images using (image_id)
        )"""
        return view.rows(described, f"and topic = ? {rest} limit {_PHOTOS}", topic)

    side = f"and quartile = '{quartile}'" if quartile else ""
    lost = "(from pair_outcomes where not is_retrieved)"
    found = "(from retrievals where not is_relevant)"
    return {
        "Forgotten": rows(lost, "forgotten", f"{side} order by md5(image_id)"),
        "Retrieved in their place": rows(found, "intruder", "order by score desc, md5(image_id)"),
    }


def _caption(row: Record) -> str:
    if not row["labels"]:
        return "no evaluated topic"
    place = " ".join(filter(None, [row["quartile"], row["country"]]))
    return f"{row['labels']} in {place}".removesuffix(" in ")
