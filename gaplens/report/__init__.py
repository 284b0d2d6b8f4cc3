"""The report and the model cards. They draw warehouse tables and compute no metric."""
