"""One record for each service's export. To read another service, add a record."""

from quietpick.client.formats.services.books import BOOKS
from quietpick.client.formats.services.collections import COLLECTIONS
from quietpick.client.formats.services.films import FILMS
from quietpick.client.formats.services.others import OTHERS
from quietpick.client.formats.services.plain import PLAIN
from quietpick.client.formats.services.record import Service

__all__ = ["PLAIN", "SERVICES", "Service"]

SERVICES = (*COLLECTIONS, *FILMS, *BOOKS, *OTHERS)
"""The first that fits is taken, so a narrower mark comes before a wider one."""
