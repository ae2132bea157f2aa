"""Kafka, Postgres, the worker and the service as child processes, on loopback only."""
