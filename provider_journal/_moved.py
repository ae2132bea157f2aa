"""Keeps the modules that once defined a public name importable, for old imports and pickles."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_OLD = "provider_journal.connectors."
_PACKAGES = ("capture", "providers", "replay")
_MODULES = {
    "capture.attempt": "writer.attempt",
    "capture.journal": "writer.journal",
    "capture.manual": "writer.adapters.manual",
    "capture.transport": "writer.instrumenting",
    "providers.call": "agents.call",
    "providers.errors": "agents.errors",
    "providers.langgraph": "agents.langgraph",
    "providers.provider": "agents.provider",
    "providers.script": "testing.simulator.script",
    "providers.simulator": "testing.simulator.server",
    "providers.superagent": "agents.superagent",
    "providers.transport": "agents.transport",
    "replay.recording": "testing.replay.recording",
    "replay.transport": "testing.replay.transport",
}


class _Finder:
    def find_spec(
        self, name: str, _path: Sequence[str] | None, _target: ModuleType | None = None
    ) -> ModuleSpec | None:
        old = name.removeprefix(_OLD)
        if old == name or not (old in _PACKAGES or old in _MODULES):
            return None
        return ModuleSpec(name, self, is_package=old in _PACKAGES)  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if new := _MODULES.get(module.__name__.removeprefix(_OLD)):
            sys.modules[module.__name__] = import_module(f"provider_journal.{new}")


sys.meta_path.append(_Finder())
