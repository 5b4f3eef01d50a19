"""Defines the stages of a search. Each takes a stream of rankings, and yields them a step further on."""
