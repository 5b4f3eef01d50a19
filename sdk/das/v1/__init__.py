"""The generated stubs of the gRPC contract in proto/das/v1."""
