"""The outside world: HTTP capture, providers, Kafka and Postgres."""
