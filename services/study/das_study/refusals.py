"""What the study tells a volunteer when it does not do what they asked."""

from http import HTTPStatus

from das.errors import DasError


class Refusal(DasError):
    """An error whose message is written for a volunteer. That of any other is for the operator."""

    def __init__(self, http_status: HTTPStatus, message: str, field: str = "") -> None:
        super().__init__(message)
        self.http_status = http_status
        #: The form's field that must change, where it is one. The message is shown there.
        self.field = field


def out_of_date() -> Refusal:
    return Refusal(
        HTTPStatus.CONFLICT,
        "That page was out of date, perhaps because you went on in another tab. "
        "Nothing was done. This is where you stand now.",
    )


def whom_to_ask(contact: str) -> str:
    return contact or "whoever invited you"
