using System;
using System.Collections.Generic;
using System.Security.Cryptography.X509Certificates;

namespace Mobmind;

/// <summary>A client copies its options when it is made.</summary>
public sealed class ClientOptions
{
    /// <summary>Each is <c>host</c>, <c>host:port</c> or <c>[::1]:port</c>, tried in turn.</summary>
    public IReadOnlyList<string> Servers { get; set; } = new[] { "127.0.0.1:7777" };

    public Role Role { get; set; }

    /// <summary>Empty is the token's world, or else the server's first.</summary>
    public string World { get; set; } = "";

    /// <summary>This joins no world, to list, create and destroy worlds.</summary>
    public bool Lobby { get; set; }

    /// <summary>A lasting identity keeps a host's players across a restart of its process.</summary>
    public string Host { get; set; } = "";

    public string Token { get; set; } = "";

    /// <summary>
    /// This takes the place of <see cref="Token"/>, and is asked before every handshake, since tokens expire. It runs
    /// on the connection's own thread, and may block.
    /// </summary>
    public Func<string>? FreshToken { get; set; }

    /// <summary>Null is all that the token allows.</summary>
    public Subscription? Subscription { get; set; }

    public bool Tls { get; set; }

    /// <summary>This is the one root to trust in place of the system's. It turns <see cref="Tls"/> on.</summary>
    public X509Certificate2? TrustedRoot { get; set; }

    /// <summary>This is the name that the certificate must hold, if it is not the address's.</summary>
    public string? ServerName { get; set; }

    /// <summary>This goes into the server's log.</summary>
    public string ClientName { get; set; } = "mobmind-csharp";

    public bool Reconnect { get; set; } = true;

    /// <summary>This runs from the start of an attempt until the server's answer.</summary>
    public TimeSpan ConnectTimeout { get; set; } = TimeSpan.FromSeconds(5);

    /// <summary>This is how long the first connection is tried again while no server answers.</summary>
    public TimeSpan WaitForServer { get; set; }

    /// <summary>This is how long to try after losing a connection. Null is for ever.</summary>
    public TimeSpan? GiveUpAfter { get; set; }

    /// <summary>This is the wait after every server has failed. It doubles, less up to half at random.</summary>
    public TimeSpan FirstBackoff { get; set; } = TimeSpan.FromMilliseconds(100);

    public TimeSpan LongestBackoff { get; set; } = TimeSpan.FromSeconds(5);

    /// <summary>This is the largest frame to accept.</summary>
    public int MaxFrameBytes { get; set; } = 64 << 20;

    /// <summary>These are commands and requests without an answer. Further ones are refused as busy.</summary>
    public int MaxPending { get; set; } = 16_384;

    /// <summary>Without it, positions and angles are exact, and events take several times the bytes.</summary>
    public bool Compact { get; set; } = true;

    internal ClientOptions Copy() => (ClientOptions)MemberwiseClone();
}
