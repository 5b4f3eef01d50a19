"""Generations and top-K search. Private: its public face is proto/das/v1/retriever.proto."""
