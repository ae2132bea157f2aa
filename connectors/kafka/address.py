"""The journal's URL: everything that a writer, a worker or `migrate` needs to reach Kafka."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl

from provider_journal.connectors.kafka import login
from provider_journal.connectors.kafka.tokens import TokenCallback, TokenSource

# Short, to give up on a frozen broker, and on a killed worker, within an attempt's timeout.
REQUEST_TIMEOUT_S = 4
SESSION_TIMEOUT_S = 6  # brokers allow no less by default
_LONGEST_TIMEOUT_S = 300

_SHAPE = "kafka://[user:password@]host:port[,host:port][?option=value]"
_URL = re.compile(
    r"kafka://(?:(?P<login>[^/?#]*)@)?(?P<servers>[^/?#@]+)/?(?:\?(?P<query>[^#@]*))?"
)
_SERVER = re.compile(r"(?P<host>[\w.-]+|\[[0-9a-fA-F:.]+\])(?::(?P<port>\d{1,5}))?", re.ASCII)
_KAFKA_NAME = re.compile(r"[\w.-]{1,240}", re.ASCII)
_NAMES = ("topic", "receipts_topic", "group")
_FILES = ("ca_file", "cert_file", "key_file")
_OPTIONS = (*_NAMES, *login.OPTIONS, "tls", *_FILES, "request_timeout", "session_timeout")


@dataclass(frozen=True, kw_only=True)
class KafkaAddress:
    servers: tuple[str, ...]
    topic: str
    receipts_topic: str
    group: str
    username: str | None
    password: str | None = field(repr=False)
    sasl_mechanism: str | None
    tokens: TokenSource | None = field(repr=False, compare=False)
    sasl_extensions: dict[str, str] = field(hash=False)
    tls: bool
    ca_file: str | None
    cert_file: str | None
    key_file: str | None
    request_timeout_s: int
    session_timeout_s: int

    @classmethod
    def parse(cls, url: str, token_callback: TokenCallback | None = None) -> Self:
        """Raises ValueError. No error quotes the URL: any piece of a bad one may be a password."""
        parts = _URL.fullmatch(url.strip()) if isinstance(url, str) else None
        if parts is None:
            raise ValueError(
                f"the journal URL must look like {_SHAPE}; percent-encode / ? # in a password"
            )
        options = _read_options(parts["query"] or "")
        sasl = login.read_login(parts["login"], options, token_callback)
        topic = options.get("topic", "provider-journal")
        if options.get("receipts_topic") == topic:
            raise ValueError("the journal URL's topic and receipts_topic must differ")
        return cls(
            servers=tuple(_read_server(server) for server in parts["servers"].split(",")),
            topic=topic,
            receipts_topic=options.get("receipts_topic", f"{topic}-receipts"),
            group=options.get("group", f"{topic}-worker"),
            username=sasl.username,
            password=sasl.password,
            sasl_mechanism=sasl.mechanism,
            tokens=sasl.tokens,
            sasl_extensions=sasl.extensions,
            tls=options.get("tls") == "true",
            ca_file=options.get("ca_file"),
            cert_file=options.get("cert_file"),
            key_file=options.get("key_file"),
            request_timeout_s=_read_seconds(options, "request_timeout", REQUEST_TIMEOUT_S),
            session_timeout_s=_read_seconds(options, "session_timeout", SESSION_TIMEOUT_S),
        )

    def __str__(self) -> str:
        return ",".join(self.servers)

    def client_config(self) -> dict[str, Any]:
        """The settings that every librdkafka client shares. Raises JournalError without a token."""
        if self.sasl_mechanism:
            protocol = "SASL_SSL" if self.tls else "SASL_PLAINTEXT"
        else:
            protocol = "SSL" if self.tls else "PLAINTEXT"
        config: dict[str, Any] = {
            "bootstrap.servers": str(self),
            "security.protocol": protocol,
            "sasl.mechanism": self.sasl_mechanism,
            "sasl.username": self.username,
            "sasl.password": self.password,
            "ssl.ca.location": self.ca_file,
            "ssl.certificate.location": self.cert_file,
            "ssl.key.location": self.key_file,
        }
        if tokens := self.tokens:
            tokens.token()  # now, as the client would wait for 10 s and not say what went wrong
            extensions = self.sasl_extensions
            config["oauth_cb"] = lambda _: (*tokens.token(), "", extensions)
        return {name: value for name, value in config.items() if value is not None}


def _read_server(server: str) -> str:
    parts = _SERVER.fullmatch(server)
    if parts is None or not 0 < int(parts["port"] or 9092) < 65536:
        raise ValueError(f"the journal URL has a bad host or port; it must look like {_SHAPE}")
    return f"{parts['host']}:{parts['port'] or 9092}"


def _read_seconds(options: dict[str, str], name: str, least: int) -> int:
    text = options.get(name, str(least))
    if not (re.fullmatch("[0-9]{1,3}", text) and least <= int(text) <= _LONGEST_TIMEOUT_S):
        raise ValueError(
            f"the journal URL's {name} must be {least} to {_LONGEST_TIMEOUT_S} seconds"
        )
    return int(text)


def _read_options(query: str) -> dict[str, str]:
    options = dict(parse_qsl(query, keep_blank_values=True))
    if not options.keys() <= set(_OPTIONS):
        raise ValueError(f"the journal URL has an unknown option; it takes {', '.join(_OPTIONS)}")
    if options.get("tls", "false") not in ("true", "false"):
        raise ValueError("the journal URL's tls must be true or false")
    for name, value in options.items():
        if name in _NAMES and not _KAFKA_NAME.fullmatch(value):
            raise ValueError(f"the journal URL's {name} must be 1 to 240 letters, digits, . _ or -")
        if name in _FILES and options.get("tls") != "true":
            raise ValueError(f"the journal URL's {name} needs tls=true")
        if name in _FILES and not Path(value).is_file():
            raise ValueError(f"the journal URL's {name} names no file")
    if ("cert_file" in options) != ("key_file" in options):
        raise ValueError("the journal URL needs cert_file and key_file together")
    return options
