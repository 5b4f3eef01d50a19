"""Turns texts into features. Private: its public face is proto/das/v1/embedder.proto."""
