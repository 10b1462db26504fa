"""The errors that a user can cause and mend."""


class LinkdiscError(Exception):
    """Bad input or a wrong request. The message is one line that names the cause."""


class Unreadable(LinkdiscError):
    """One document cannot be read; the rest of the collection still can."""


class Refused(LinkdiscError):
    """One edit cannot be made safely; the others still can."""


def require_extra(need: str, module: str, extra: str, error: type[LinkdiscError] = LinkdiscError) -> None:
    """Fail, saying what to install, unless a module that comes with one of the package's extras is there."""
    from importlib.util import find_spec

    if find_spec(module) is None:
        raise error(f"{need} needs the extra `{extra}`: pip install 'linkdisc[{extra}]'")
