"""The built-in groups: income quartile, country and region."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from gaplens.base.errors import some
from gaplens.config import Dataset, Group
from gaplens.data.arrays import with_columns
from gaplens.data.columns import CLUSTER, Table
from gaplens.data.grouping import Grouping, find_grouping
from gaplens.data.paper import INCOME_BINS, households
from gaplens.data.paper.countries import find_regions, merge_countries
from gaplens.data.paper.incomes import read_incomes, settle_unread_incomes
from gaplens.data.rows import text_column

Groups = Mapping[str, Group]  # by name, as under [groups]
_QUARTILE_NAMES = ["poor", "low-mid", "up-mid", "rich"]


class BuiltInGroups:
    """The steps of reading a catalog that concern these groups. They append to `notes`."""

    def __init__(
        self, tables: Sequence[Table], dataset: Dataset, groups: Groups, notes: list[str]
    ) -> None:
        self._tables, self._dataset, self._notes = tables, dataset, notes
        self._has_income_column = self._has("income")
        # This comes first, because a column that holds no usable amounts loses its role.
        self._incomes, self._income_notes = read_incomes(tables, dataset, groups)

    def required_roles(self, groups: Groups) -> list[str]:
        """If the user names no group, the audit is about countries, so each row needs one."""
        return ["country"] if self._has("country") and not groups else []

    def add_columns(
        self, rows: pa.Table, groups: Groups, may_have_households: bool, may_be_dollar_street: bool
    ) -> pa.Table:
        """Adds each row's country, region and income, and sets the attributes that those decide."""
        tables, notes = self._tables, self._notes
        countries = merge_countries(text_column(tables, "country"), notes)
        rows = with_columns(rows, {"country": countries, "income": self._incomes})
        may_have_households = may_have_households and households.may_have(tables, self._dataset)
        names_households = may_have_households and self._has(CLUSTER)
        self.is_like_dollar_street = is_like = (
            may_be_dollar_street
            and households.are_like_dollar_streets(rows, tables[0], names_households)
        )
        self.has_households = names_households or (may_have_households and is_like)
        notes += self._income_notes
        rows = settle_unread_incomes(rows, tables, is_like and not groups, notes)
        is_region_taken = "region" in groups and groups["region"].column != "region"
        self.has_filled_regions = not (self._has("region") or is_region_taken)
        if self.has_filled_regions:
            return with_columns(rows, {"region": find_regions(countries, tables, notes)})
        return with_columns(rows, {"region": text_column(tables, "region")})

    def find_grouping(self, rows: pa.Table, groups: Groups) -> Grouping:
        """The user's groups, and then each built-in one whose column the catalog has."""
        roles = {role for table in self._tables for role in table.positions}
        if rows["region"].null_count < len(rows):
            roles.add("region")
        bins = self._dataset.quartile_cuts or 4
        built_in = {
            INCOME_BINS: Group(column="income", bins=bins, names=_QUARTILE_NAMES),
            "country": Group(column="country"),
            "region": Group(column="region"),
        }
        grouping = find_grouping(groups, built_in, self._tables, roles)
        # `--by income` gives the quartiles under another name. Only the paper's audit needs both.
        is_repeated = list(grouping.dimensions.values()).count([INCOME_BINS]) > 1
        if is_repeated and not self.is_like_dollar_street and INCOME_BINS not in groups:
            del grouping.dimensions[INCOME_BINS]
        return grouping

    def note_absent_columns(self) -> None:
        if not self._has_income_column and (unused := self._tables[0].unused_columns):
            self._notes.append(
                f"No income column was found. If it is among {some(map(repr, unused), 10)}, name "
                'it under [dataset.columns]: income = "your column".'
            )

    def _has(self, role: str) -> bool:
        return any(role in table.positions for table in self._tables)
