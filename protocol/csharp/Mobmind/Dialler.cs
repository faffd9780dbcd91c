using System;
using System.Diagnostics;
using System.Linq;

namespace Mobmind;

/// <summary>This decides which server to try next, when, and when to give up.</summary>
internal sealed class Dialler
{
    private const int MostRedirects = 8;

    // A connection that ends sooner than this does not reset the backoff.
    private static readonly TimeSpan Steady = TimeSpan.FromSeconds(1);

    private readonly ClientOptions _options;
    private readonly Address[] _servers;
    private readonly Stopwatch _clock = new();
    private readonly Random _jitter = new(Guid.NewGuid().GetHashCode());
    private TimeSpan _backoff;
    private TimeSpan _due;
    private TimeSpan _apartSince;
    private TimeSpan? _connectedSince;
    private bool _hasConnected;
    private Address? _redirect;
    private int _redirects;
    private int _server;

    public Dialler(ClientOptions options)
    {
        _options = options;
        _servers = options.Servers.Select(Address.Parse).ToArray();
        _backoff = options.FirstBackoff;
        if (_servers.Length == 0)
        {
            throw new ArgumentException("Servers is empty", nameof(options));
        }
    }

    public Address Next => _redirect ?? _servers[_server];

    public TimeSpan UntilNext => _due - _clock.Elapsed;

    public void Start() => _clock.Start();

    public void Connected() => (_connectedSince, _hasConnected) = (_clock.Elapsed, true);

    /// <summary>This plans the next attempt. The error to report is null for a redirect that it follows.</summary>
    public (ConnectionException? Error, bool GoesOn) Failed(ConnectionException error)
    {
        bool wasConnected = NoteEnd();
        _redirect = null;
        if (error is ClosedByServerException { Reason: CloseReason.Redirect } redirect)
        {
            ConnectionException? fault = Follow(redirect);
            return (fault, fault == null);
        }
        _redirects = 0;
        _server = wasConnected ? 0 : (_server + 1) % _servers.Length;
        if (_server == 0)
        {
            _due = _clock.Elapsed + (_backoff * (1 - (_jitter.NextDouble() / 2)));
            _backoff = _backoff * 2 < _options.LongestBackoff ? _backoff * 2 : _options.LongestBackoff;
        }
        bool goesOn = wasConnected ? _options.Reconnect : _server != 0 || HasPatience(error);
        return (error, error.Retry && goesOn);
    }

    private bool NoteEnd()
    {
        if (_connectedSince is not { } since)
        {
            return false;
        }
        (_connectedSince, _apartSince) = (null, _clock.Elapsed);
        if (_apartSince - since >= Steady)
        {
            (_backoff, _redirects) = (_options.FirstBackoff, 0);
        }
        return true;
    }

    private ConnectionException? Follow(ClosedByServerException close)
    {
        _redirect = Address.TryParse(close.Redirect);
        string? fault = ++_redirects > MostRedirects ? $"more than {MostRedirects} redirects in a row"
            : _redirect == null ? $"bad redirect: \"{close.Redirect}\" is not an address"
            : null;
        return fault == null ? null : new ConnectionException(ConnectionFailure.Protocol, close.Server, fault, false);
    }

    private bool HasPatience(ConnectionException error)
    {
        TimeSpan waited = _clock.Elapsed - _apartSince;
        if (_hasConnected)
        {
            return _options.GiveUpAfter is not { } limit || waited < limit;
        }
        // A server that asks for another try, as one does while it loads, is not dead.
        return waited < _options.WaitForServer || (error is ClosedByServerException && waited < _options.ConnectTimeout);
    }
}
