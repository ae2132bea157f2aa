"""Kafka: where the topics are, and how frames and receipts travel."""
