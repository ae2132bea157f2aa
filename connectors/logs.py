"""One line of JSON for each log record, on standard error."""

import json
import logging
import traceback

from provider_journal.schemas.times import format_time

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "color_message"}


def log_as_json() -> None:
    """Ours from INFO, and the libraries' from WARNING. `extra=` values become fields."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("provider_journal").setLevel(logging.INFO)
    logging.captureWarnings(True)


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": format_time(int(record.created * 1e6)),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.name.startswith("provider_journal"):
            line |= {k: v for k, v in vars(record).items() if k not in _STANDARD_FIELDS}
        if record.exc_info and (error := record.exc_info[1]):
            # Not its text, which can quote a row or a URL.
            line["error"] = type(error).__name__
            places = traceback.extract_tb(error.__traceback__)
            line["stack"] = [f"{each.filename}:{each.lineno} {each.name}" for each in places]
        return json.dumps(line, default=str)
