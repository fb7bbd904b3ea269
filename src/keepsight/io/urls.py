"""Naming a stream without giving away its password."""

import re

_URL = re.compile(r"(?P<scheme>[A-Za-z][\w+.-]*://)(?P<authority>[^/?#]*)(?P<rest>.*)", re.DOTALL)
_MISTYPED_LOGIN = re.compile(r"[^/\\]{2,}?:.*@", re.DOTALL)  # two letters or more, so not a Windows drive


def is_url(text: str) -> bool:
    return _URL.fullmatch(text) is not None


def without_secrets(text: str) -> str:
    """A URL cut down to its scheme and host: cameras put passwords and keys in the path and query too."""
    url = _URL.search(text)
    if url is None:
        return _MISTYPED_LOGIN.sub("...@", text, count=1) if _MISTYPED_LOGIN.match(text) else text
    if "@" in url["rest"]:  # a password with a slash in it, so there is no telling where the host starts
        return f"{url['scheme']}..."
    return url["scheme"] + url["authority"].rpartition("@")[2] + ("/..." if url["rest"] else "")
