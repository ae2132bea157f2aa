"""The errors that the journal raises. Their text never holds a secret or provider content."""


class JournalError(Exception):
    """The evidence could not be kept, so the attempt must not count as a success."""


class AttemptExists(JournalError):
    """Another writer has used this tenant, execution and attempt number."""


class RunRefused(JournalError):
    """The run has other ids in the journal, or has expired. Trying again cannot help."""


class DeadlineExceeded(TimeoutError):
    """The attempt's `deadline` passed. What came before it is in the journal."""
