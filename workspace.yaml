# For `dagster dev` in a checkout. It loads the audit in $GAPLENS_HOME, else ./audit.
load_from:
  - python_module:
      module_name: dagster_project.definitions
      location_name: gaplens
