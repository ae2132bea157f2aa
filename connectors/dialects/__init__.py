"""Dialects read labels out of what a provider sent. One small file each."""

from provider_journal.connectors.dialects.base import Dialect

BUILT_IN: tuple[Dialect, ...] = ()
