"""Times as protobuf has them."""

from datetime import UTC, datetime, timedelta
from typing import Any

from google.protobuf.timestamp import from_microseconds
from google.protobuf.timestamp_pb2 import Timestamp

from orthocast.errors import InputError

_EPOCH = datetime.fromtimestamp(0, UTC)


def timestamp(time: datetime | None) -> Timestamp | None:
    """A time without a zone is in UTC."""
    if time is None:
        return None
    elapsed = time.replace(tzinfo=time.tzinfo or UTC) - _EPOCH
    return from_microseconds(elapsed // timedelta(microseconds=1))


def time_in(message: Any, field: str) -> datetime | None:
    try:
        return getattr(message, field).ToDatetime(UTC) if message.HasField(field) else None
    except ValueError as error:
        raise InputError("BAD_TIME", f"The {field} is not a valid time.") from error
