"""These classes say what can go wrong. Catch `MobmindError` for all of it."""

from .messages import Close, CloseReason, Refusal

__all__ = [
    "ClosedByServerError",
    "ConnectionFailedError",
    "ConnectionLostError",
    "FellBehindError",
    "MobmindError",
    "ProtocolError",
    "RefusedError",
    "ServerTimeoutError",
    "TlsError",
    "TokenRefusedError",
    "UnansweredError",
    "UnreachableError",
    "VersionMismatchError",
]


class MobmindError(Exception):
    pass


class ConnectionFailedError(MobmindError):
    """A connection could not be made, or has ended."""

    def __init__(self, server: str, message: str, retry: bool = True) -> None:
        super().__init__(server, message)
        self.server = server
        self.message = message
        self.retry = retry
        """This says whether another attempt may succeed."""

    def __str__(self) -> str:
        return f"{self.server}: {self.message}"


class UnreachableError(ConnectionFailedError):
    """Nothing listens at the address."""


class TlsError(ConnectionFailedError):
    """The TLS handshake failed, or the certificate is not trusted."""


class ConnectionLostError(ConnectionFailedError):
    """The connection ended without a reason."""


class ServerTimeoutError(ConnectionFailedError):
    """The server stayed silent."""


class ProtocolError(ConnectionFailedError):
    """What came is not this protocol."""


class ClosedByServerError(ConnectionFailedError):
    """The server ended the connection. `reason` and `message` are its own."""

    def __init__(self, server: str, close: Close) -> None:
        super().__init__(server, close.message, close.retry)
        self.args = (server, close)
        self.reason = close.reason
        self.redirect = close.address

    def __str__(self) -> str:
        return f"{self.server} closed the connection ({self.reason.name.lower()}): {self.message}"


class TokenRefusedError(ClosedByServerError):
    """The token is missing, wrongly signed or expired, or does not allow what was asked."""


class VersionMismatchError(ClosedByServerError):
    """The server and this library have no version of the protocol in common."""


class RefusedError(MobmindError):
    """A command or request was refused, and has changed nothing."""

    def __init__(self, refusal: Refusal, message: str) -> None:
        super().__init__(refusal, message)
        self.refusal = refusal
        self.message = message

    def __str__(self) -> str:
        return f"{self.refusal.name.lower()}: {self.message}"


class UnansweredError(MobmindError):
    """No answer will come. The command or request may or may not have been applied."""


class FellBehindError(MobmindError):
    """An event stream was not read fast enough. The replica is still right."""


def closed_by(server: str, close: Close) -> ClosedByServerError:
    if close.reason in (CloseReason.BAD_TOKEN, CloseReason.TOKEN_EXPIRED, CloseReason.FORBIDDEN):
        return TokenRefusedError(server, close)
    if close.reason == CloseReason.UNSUPPORTED_VERSION:
        return VersionMismatchError(server, close)
    return ClosedByServerError(server, close)
