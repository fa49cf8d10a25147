"""A gate as gRPC calls it."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import grpc
from google.protobuf.message import DecodeError, Message
from grpc_status import rpc_status

from orthocast.errors import InputError, OrthocastError
from orthocast.wire.channel import REQUEST_ID_HEADER
from orthocast.wire.errors import status_of
from orthocast_services.runtime.envelope import Envelope, abandoned
from orthocast_services.runtime.gate import Gate
from orthocast_services.runtime.lanes import Encoded


@dataclass(frozen=True)
class Intercepted:
    """Every method is served as a stream both ways, which on the wire is no different."""

    gate: Gate

    def __call__(self, messages: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[bytes]:
        metadata = dict(context.invocation_metadata())
        envelope = Envelope(
            request_id=str(metadata.get(REQUEST_ID_HEADER, "")),
            authorization=str(metadata.get("authorization", "")),
            more=self._requests(messages),
            seconds_left=context.time_remaining,
            is_connected=context.is_active,
            disconnect=context.cancel,
            logged={"peer": context.peer()},
        )
        trailers = ((REQUEST_ID_HEADER, envelope.request_id),)
        context.set_trailing_metadata(trailers)
        try:
            with closing(self.gate(envelope)) as responses:
                for each in responses:
                    yield each.content if isinstance(each, Encoded) else each.SerializeToString()
        except OrthocastError as error:
            status = rpc_status.to_status(status_of(error))
            context.set_code(status.code)
            context.set_details(status.details)
            context.set_trailing_metadata((*trailers, *status.trailing_metadata))

    def _requests(self, messages: Iterator[bytes]) -> Iterator[Message]:
        request_type = self.gate.request_type
        try:
            yield from map(request_type.FromString, messages)
        except DecodeError:
            name = request_type.__name__
            raise InputError("BAD_REQUEST", f"The request is not a {name}.") from None
        except grpc.RpcError:
            raise abandoned() from None
