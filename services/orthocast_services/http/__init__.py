"""The API over HTTP and JSON. Every request passes the same gate as a gRPC call."""
