"""Warnings that several commands give, in the same words."""

UNLIKE_STYLE_MODEL = (
    "These texts are unlike those that the style model was fitted on, so it may do harm, and "
    "matches carry no probability. An audit measures what it gains or loses."
)
BACKGROUND_KIND = (
    "A background should be a few hundred texts or more by other people, from the place where the "
    "draft will appear: the same forum's posts, or the same venue's reviews."
)
CHECK_HEADLINES = {
    "linked": "This draft points to you",
    "not linked": "No link was found",
    "cannot tell": "Cannot tell",
}
CHECK_CAUTION = (
    "Passing is no guarantee: a stronger method, a smaller crowd, texts of yours that you did not "
    "give, or what the draft says can still give you away."
)
