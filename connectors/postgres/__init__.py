"""Postgres: connecting, migrating, storing and purging."""
