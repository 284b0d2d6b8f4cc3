"""A seeded sample, spread over incomes, households and topics."""

import random
from collections import Counter, deque
from collections.abc import Sequence

from gaplens.data.entry import Entry


def choose_sample(entries: Sequence[Entry], size: int, seed: int) -> set[str]:
    """Takes as many from each quarter of the incomes. Within one, households take turns, and each
    gives the photo whose topics the quarter has least of so far."""
    generator = random.Random(seed)
    by_income = sorted(entries, key=lambda entry: (entry.income or 0, entry.image_id))
    chosen: set[str] = set()
    for quarter in range(4):
        members = by_income[len(entries) * quarter // 4 : len(entries) * (quarter + 1) // 4]
        generator.shuffle(members)
        homes: dict[object, list[Entry]] = {}
        for entry in members:
            homes.setdefault((entry.country, entry.place or entry.income), []).append(entry)
        turns = deque(homes.values())
        seen: Counter[str] = Counter()
        while turns and len(chosen) < size * (quarter + 1) // 4:
            home = turns.popleft()
            pick = min(home[:200], key=lambda e: min((seen[t] for t in e.topics), default=size))
            home.remove(pick)
            chosen.add(pick.image_id)
            seen.update(pick.topics)
            if home:
                turns.append(home)
    return chosen
