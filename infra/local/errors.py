"""The one error of the local stack."""


class StackError(Exception):
    """A part of the local stack could not be fetched or started. The text says which and why."""


class JarsUnavailable(StackError):
    """Kafka's jars, or a Java to run them, could not be had."""
