"""The journal's URL: everything that a writer, a worker or `migrate` needs to reach Kafka."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import parse_qsl, unquote

_SHAPE = "kafka://[user:password@]host:port[,host:port][?option=value]"
_URL = re.compile(
    r"kafka://(?:(?P<login>[^/?#]*)@)?(?P<servers>[^/?#@]+)/?(?:\?(?P<query>[^#@]*))?"
)
_SERVER = re.compile(r"(?P<host>[\w.-]+|\[[0-9a-fA-F:.]+\])(?::(?P<port>\d{1,5}))?", re.ASCII)
_KAFKA_NAME = re.compile(r"[\w.-]{1,240}", re.ASCII)
_MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
_NAMES = ("topic", "receipts_topic", "group")
_FILES = ("ca_file", "cert_file", "key_file")
_OPTIONS = (*_NAMES, "sasl_mechanism", "tls", *_FILES)


@dataclass(frozen=True, kw_only=True)
class KafkaAddress:
    servers: tuple[str, ...]
    topic: str
    receipts_topic: str
    group: str
    username: str | None
    password: str | None = field(repr=False)
    sasl_mechanism: str | None
    tls: bool
    ca_file: str | None
    cert_file: str | None
    key_file: str | None

    @classmethod
    def parse(cls, url: str) -> Self:
        """Raises ValueError. No error quotes the URL: any piece of a bad one may be a password."""
        parts = _URL.fullmatch(url.strip()) if isinstance(url, str) else None
        if parts is None:
            raise ValueError(
                f"the journal URL must look like {_SHAPE}; percent-encode / ? # in a password"
            )
        options = _read_options(parts["query"] or "")
        username, password, mechanism = _read_login(parts["login"], options.get("sasl_mechanism"))
        topic = options.get("topic", "provider-journal")
        if options.get("receipts_topic") == topic:
            raise ValueError("the journal URL's topic and receipts_topic must differ")
        return cls(
            servers=tuple(_read_server(server) for server in parts["servers"].split(",")),
            topic=topic,
            receipts_topic=options.get("receipts_topic", f"{topic}-receipts"),
            group=options.get("group", f"{topic}-worker"),
            username=username,
            password=password,
            sasl_mechanism=mechanism,
            tls=options.get("tls") == "true",
            ca_file=options.get("ca_file"),
            cert_file=options.get("cert_file"),
            key_file=options.get("key_file"),
        )

    def __str__(self) -> str:
        return ",".join(self.servers)

    def client_config(self) -> dict[str, str]:
        """The settings that every librdkafka client shares."""
        if self.username:
            protocol = "SASL_SSL" if self.tls else "SASL_PLAINTEXT"
        else:
            protocol = "SSL" if self.tls else "PLAINTEXT"
        config = {
            "bootstrap.servers": str(self),
            "security.protocol": protocol,
            "sasl.mechanism": self.sasl_mechanism,
            "sasl.username": self.username,
            "sasl.password": self.password,
            "ssl.ca.location": self.ca_file,
            "ssl.certificate.location": self.cert_file,
            "ssl.key.location": self.key_file,
        }
        return {name: value for name, value in config.items() if value is not None}


def _read_server(server: str) -> str:
    parts = _SERVER.fullmatch(server)
    if parts is None or not 0 < int(parts["port"] or 9092) < 65536:
        raise ValueError(f"the journal URL has a bad host or port; it must look like {_SHAPE}")
    return f"{parts['host']}:{parts['port'] or 9092}"


def _read_login(
    login: str | None, mechanism: str | None
) -> tuple[str | None, str | None, str | None]:
    if login is None:
        if mechanism:
            raise ValueError("the journal URL has a sasl_mechanism but no user:password@")
        return None, None, None
    username, _, password = login.partition(":")
    if not username or not password:
        raise ValueError("the journal URL's login must be user:password@")
    mechanism = (mechanism or "SCRAM-SHA-512").upper()
    if mechanism not in _MECHANISMS:
        raise ValueError(
            f"the journal URL's sasl_mechanism must be one of {', '.join(_MECHANISMS)}"
        )
    return unquote(username), unquote(password), mechanism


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
