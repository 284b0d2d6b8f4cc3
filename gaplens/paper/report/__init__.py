"""The parts of the report that need incomes or countries: the paper's figures, and more."""
