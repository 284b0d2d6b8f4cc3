"""Dollar Street's columns. They are outside `paper/`, which imports the modules that use them."""

# The usual names of the columns, by role.
PAPER_ROLES = {
    "country": ["country_name", "country", "ip_country", "country_id", "country_code"],
    "region": ["region", "region_name", "region_id", "continent"],
    "income": ["income", "household_income", "monthly_income"],
}
# Two countries may each have a household of one name, so this role is part of a cluster's name.
CLUSTER_SCOPE = "country"
# These columns of the rows come in this order in dbt's source `catalog` and in the content hash.
UNIT_COLUMNS = ["country", "region", "cluster", "income"]
