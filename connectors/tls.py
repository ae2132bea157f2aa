"""One rule of trust for all our TLS clients, whichever library or Python makes the connection."""

import ssl


def accepting_plain_authorities(context: ssl.SSLContext) -> ssl.SSLContext:
    """From 3.13 Python refuses an authority made by plain `openssl req -x509`.

    librdkafka, asyncpg and curl accept it. The chain, the dates and the name are still checked.
    """
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
