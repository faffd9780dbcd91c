using System;

namespace Mobmind;

/// <summary>This is the base of all that can go wrong between a client and a server.</summary>
public abstract class MobmindException : Exception
{
    private protected MobmindException(string message, Exception? cause)
        : base(message, cause)
    {
    }
}

public enum ConnectionFailure
{
    /// <summary>Nothing listens at the address.</summary>
    Unreachable,

    /// <summary>The TLS handshake failed, or the certificate is not trusted.</summary>
    Tls,

    /// <summary>The connection ended without a reason.</summary>
    Lost,

    /// <summary>The server stayed silent.</summary>
    Timeout,

    /// <summary>What came is not this protocol.</summary>
    Protocol,

    /// <summary><see cref="ClientOptions.FreshToken"/> threw the inner exception.</summary>
    NoToken,

    /// <summary>The exception is a <see cref="ClosedByServerException"/>.</summary>
    ClosedByServer,
}

/// <summary>A connection could not be made, or has ended.</summary>
public class ConnectionException : MobmindException
{
    internal ConnectionException(
        ConnectionFailure failure, string server, string message, bool retry = true, Exception? cause = null)
        : base($"{server}: {message}", cause)
    {
        Failure = failure;
        Server = server;
        Retry = retry;
    }

    public ConnectionFailure Failure { get; }

    public string Server { get; }

    /// <summary>This says whether another attempt may succeed.</summary>
    public bool Retry { get; }
}

/// <summary>The server ended the connection, and said why.</summary>
public class ClosedByServerException : ConnectionException
{
    internal ClosedByServerException(string server, Close close)
        : base(ConnectionFailure.ClosedByServer, server, $"closed ({close.Reason}): {close.Message}", close.Retry)
    {
        Reason = close.Reason;
        ServerMessage = close.Message;
        Redirect = close.Address;
    }

    public CloseReason Reason { get; }

    /// <summary>These are the server's own words.</summary>
    public string ServerMessage { get; }

    internal string Redirect { get; }

    internal static ClosedByServerException From(string server, Close close) => close.Reason switch
    {
        CloseReason.BadToken or CloseReason.TokenExpired or CloseReason.Forbidden =>
            new TokenRefusedException(server, close),
        CloseReason.UnsupportedVersion => new VersionMismatchException(server, close),
        _ => new ClosedByServerException(server, close),
    };
}

/// <summary>The token is missing, wrongly signed or expired, or does not allow what was asked.</summary>
public sealed class TokenRefusedException : ClosedByServerException
{
    internal TokenRefusedException(string server, Close close)
        : base(server, close)
    {
    }
}

/// <summary>The server and this library have no version of the protocol in common.</summary>
public sealed class VersionMismatchException : ClosedByServerException
{
    internal VersionMismatchException(string server, Close close)
        : base(server, close)
    {
    }
}

/// <summary>A command or request was refused, and has changed nothing.</summary>
public sealed class RefusedException : MobmindException
{
    internal RefusedException(Refusal refusal, string message)
        : base($"{refusal}: {message}", null) => Refusal = refusal;

    public Refusal Refusal { get; }
}

/// <summary>No answer will come. The command or request may or may not have been applied.</summary>
public sealed class UnansweredException : MobmindException
{
    internal UnansweredException(string message, Exception? cause = null)
        : base(cause == null ? message : $"{message}: {cause.Message}", cause)
    {
    }
}
