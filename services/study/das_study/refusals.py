"""What the study tells a volunteer when it does not do what they asked."""

from http import HTTPStatus

from das.errors import DasError


class Refusal(DasError):
    """Its message is written for a volunteer. That of any other error is for the operator."""

    def __init__(self, http_status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.http_status = http_status


class SeveralTexts(Refusal):
    """The details fit several texts, so the form must ask for some of the text's words too."""

    def __init__(self, message: str) -> None:
        super().__init__(HTTPStatus.BAD_REQUEST, message)


def out_of_date() -> Refusal:
    return Refusal(
        HTTPStatus.CONFLICT,
        "That page was out of date, perhaps because you went on in another tab. "
        "Nothing was done. This is where you stand now.",
    )


def whom_to_ask(contact: str) -> str:
    return contact or "whoever invited you"
