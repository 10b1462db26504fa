"""The errors that a user can cause and mend."""


class LinkdiscError(Exception):
    """Bad input or a wrong request. The message is one line that names the cause."""


class Unreadable(LinkdiscError):
    """One document cannot be read; the rest of the collection still can."""


class Refused(LinkdiscError):
    """One edit cannot be made safely; the others still can."""
