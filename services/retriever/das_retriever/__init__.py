"""Stores generations and searches them. Private: its public face is proto/das/v1/retriever.proto."""
