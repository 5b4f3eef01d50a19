"""Holds what the services share. Private: their public face is the gRPC contract."""
