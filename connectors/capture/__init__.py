"""Turns HTTP responses into the records and facts of an attempt."""
