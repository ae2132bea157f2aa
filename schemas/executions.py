"""The id that an execution gets when its caller gives none."""

import hashlib

from provider_journal.schemas.limits import MAX_ID_CHARS


def default_execution_id(processing_run_id: str, agent_stage: str) -> str:
    """The same in every process, so that a job that is delivered again goes on counting."""
    return child_execution_id(_escaped(processing_run_id), agent_stage)


def child_execution_id(parent_execution_id: str, name: str) -> str:
    joined = f"{parent_execution_id}/{_escaped(name)}"
    if len(joined) <= MAX_ID_CHARS:
        return joined
    return f"{short_id(parent_execution_id)}/{short_id(name)}"


def short_id(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def owner_of(execution_id: str) -> str:
    """For a child: its parent's execution id, or the `short_id` of that."""
    return execution_id.rpartition("/")[0]


def _escaped(name: str) -> str:
    return name.replace("%", "%25").replace("/", "%2F")
