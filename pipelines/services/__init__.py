"""Starting and stopping Ray, Prefect and MLflow, on loopback and without telemetry."""
