# For `dagster dev` in a checkout. It shares the home's record of runs with `gaplens run` and
# `gaplens ui`. The other settings are those that a home's own dagster.yaml starts with.
storage:
  sqlite:
    base_dir:
      env: GAPLENS_DAGSTER_STORAGE  # from .env
telemetry:
  enabled: false
nux:
  enabled: false
# Runs start at once, with no daemon; the home's lock keeps them apart.
run_coordinator:
  module: dagster.core.run_coordinator
  class: DefaultRunCoordinator
compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
python_logs:
  python_log_level: INFO
