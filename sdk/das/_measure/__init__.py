"""Measures who is named, by which adversary, against what chance. Nothing else counts risk.

`naming.who_is_named` is the way in. The audit, the protector and the writer's check each give it a
labelled corpus and a ranker, and read their figures from the attacks that it returns.
"""
