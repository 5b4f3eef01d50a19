"""Reads the exports of chat apps, and keeps what each sender typed."""
