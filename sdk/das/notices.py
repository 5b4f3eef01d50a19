"""Warnings that several commands give, in the same words."""

UNLIKE_STYLE_MODEL = (
    "These texts are unlike those that the style model was fitted on, so it may do harm, and "
    "matches carry no probability. An audit measures what it gains or loses."
)
