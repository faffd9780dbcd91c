using System;
using System.Buffers.Binary;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Threading;

namespace Mobmind;

/// <summary>
/// This is one connection. Its two threads move frames and keep the heartbeat, also while a game is too busy to poll,
/// and touch nothing of the session.
/// </summary>
internal sealed class Link : IDisposable
{
    public const uint ProtocolVersion = 1;

    // Past this, it stops reading, and the server treats the client as a slow reader.
    private const int InboxBytes = 16 << 20;
    private const int ReadBufferBytes = 64 << 10;

    private readonly Address _address;
    private readonly ClientOptions _options;
    private readonly Mailbox<byte[]> _outgoing = new(long.MaxValue);
    private readonly object _socketLock = new();
    private readonly Thread _reader;
    private readonly Timer _handshakeDeadline;
    private Socket? _socket;

    public Link(Address address, ClientOptions options, Hello hello)
    {
        (_address, _options, Hello) = (address, options, hello);
        string silence = $"no answer within {options.ConnectTimeout.TotalSeconds} s";
        _handshakeDeadline = new Timer(
            _ => End(Error(ConnectionFailure.Timeout, silence)), null, options.ConnectTimeout, Timeout.InfiniteTimeSpan);
        _reader = StartThread("Mobmind reader", ReadAll);
    }

    public Hello Hello { get; }

    public string Server => _address.ToString();

    /// <summary>This holds a Welcome, then other messages, and last a <see cref="ConnectionException"/>.</summary>
    public Mailbox<object> Inbox { get; } = new(InboxBytes);

    public void Write(byte[] frame) => _outgoing.Put(frame, frame.Length);

    /// <summary>This lets the server hang up, since closing first could lose what it has not read.</summary>
    public void SayGoodbye(TimeSpan patience)
    {
        _outgoing.Close(Encoder.ToServer(new Close { Reason = CloseReason.Normal }));
        Inbox.Close();
        _reader.Join(patience);
    }

    public void Dispose()
    {
        End(null);
        _handshakeDeadline.Dispose();
    }

    private static Thread StartThread(string name, ThreadStart run)
    {
        var thread = new Thread(run) { Name = name, IsBackground = true };
        thread.Start();
        return thread;
    }

    private ConnectionException Error(ConnectionFailure failure, string message, Exception? cause = null) =>
        new(failure, Server, message, failure != ConnectionFailure.Protocol, cause);

    private void End(ConnectionException? error)
    {
        Inbox.Close(error);
        _outgoing.Close();
        lock (_socketLock)
        {
            _socket?.Dispose();
        }
    }

    private void ReadAll()
    {
        try
        {
            Hello.Token = FreshToken();
            using Stream stream = Open();
            stream.Write(Encoder.ToServer(Hello));
            ReadMessages(stream);
        }
        catch (Exception error)
        {
            // Whatever escaped this thread would end the game's process.
            End(error switch
            {
                ConnectionException known => known,
                InvalidDataException => Error(ConnectionFailure.Protocol, error.Message, error),
                { InnerException: SocketException { SocketErrorCode: SocketError.TimedOut or SocketError.WouldBlock } } =>
                    Error(ConnectionFailure.Timeout, "the server has gone silent", error),
                _ => Error(ConnectionFailure.Lost, "the connection was cut", error),
            });
        }
    }

    private string FreshToken()
    {
        try
        {
            return _options.FreshToken?.Invoke() ?? _options.Token;
        }
        catch (Exception error)
        {
            throw Error(ConnectionFailure.NoToken, $"no token: {error.Message}", error);
        }
    }

    private Stream Open()
    {
        try
        {
            var plain = new NetworkStream(Connect(Dns.GetHostAddresses(_address.Host)));
            return _options.Tls || _options.TrustedRoot != null ? Tls.Secure(plain, _address, _options) : plain;
        }
        catch (SocketException error)
        {
            throw Error(ConnectionFailure.Unreachable, error.Message, error);
        }
    }

    private Socket Connect(IPAddress[] addresses)
    {
        var failure = new SocketException((int)SocketError.HostNotFound);
        foreach (IPAddress address in addresses)
        {
            try
            {
                Socket socket = NewSocket(address.AddressFamily);
                socket.Connect(address, _address.Port);
                return socket;
            }
            catch (SocketException error)
            {
                failure = error;
            }
        }
        throw failure;
    }

    private Socket NewSocket(AddressFamily family)
    {
        lock (_socketLock)
        {
            _socket?.Dispose();
            return Inbox.IsClosed
                ? throw new ObjectDisposedException(nameof(Link))
                : _socket = new Socket(family, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
        }
    }

    private void ReadMessages(Stream stream)
    {
        var buffered = new BufferedStream(stream, ReadBufferBytes);
        (IServerBody first, int firstBytes) = ReadMessage(buffered);
        Welcome welcome = CheckWelcome(first);
        _handshakeDeadline.Dispose();
        _socket!.ReceiveTimeout = (int)Math.Min(welcome.TimeoutMs, int.MaxValue);
        int heartbeatMs = welcome.HeartbeatMs is > 0 and <= int.MaxValue ? (int)welcome.HeartbeatMs : Timeout.Infinite;
        StartThread("Mobmind writer", () => WriteAll(stream, TimeSpan.FromMilliseconds(heartbeatMs)));
        Inbox.Put(welcome, firstBytes);
        while (true)
        {
            (IServerBody body, int bytes) = ReadMessage(buffered);
            Inbox.Put(body, bytes);
        }
    }

    private Welcome CheckWelcome(IServerBody body) => body switch
    {
        Welcome { Version: not ProtocolVersion } welcome => throw ClosedByServerException.From(Server, new Close
        {
            Reason = CloseReason.UnsupportedVersion,
            Message = $"the server speaks version {welcome.Version}, and this library {ProtocolVersion}",
        }),
        Welcome { World.TickRate: 0 } => throw new InvalidDataException("Welcome.World.TickRate is 0"),
        Welcome welcome => welcome,
        _ => throw new InvalidDataException($"the first message is a {body.GetType().Name}, not a Welcome"),
    };

    private (IServerBody Body, int Bytes) ReadMessage(Stream stream)
    {
        while (true)
        {
            byte[] frame = ReadFrame(stream);
            switch (Decoder.FromServer(frame))
            {
                case Ping ping:
                    Write(Encoder.ToServer(new Pong { Value = ping.Value }));
                    break;
                case Close close:
                    throw ClosedByServerException.From(Server, close);
                case { } body and not Pong:
                    return (body, frame.Length);
            }
        }
    }

    private byte[] ReadFrame(Stream stream)
    {
        uint size = BinaryPrimitives.ReadUInt32LittleEndian(ReadExactly(stream, Encoder.PrefixBytes));
        return size <= _options.MaxFrameBytes
            ? ReadExactly(stream, (int)size)
            : throw new InvalidDataException($"a frame of {size} bytes is over MaxFrameBytes ({_options.MaxFrameBytes}); "
                + "is this Mobmind's port, and do both sides agree on TLS?");
    }

    private static byte[] ReadExactly(Stream stream, int count)
    {
        byte[] bytes = new byte[count];
        for (int filled = 0; filled < count;)
        {
            int read = stream.Read(bytes, filled, count - filled);
            filled += read > 0 ? read : throw new EndOfStreamException();
        }
        return bytes;
    }

    private void WriteAll(Stream stream, TimeSpan heartbeat)
    {
        try
        {
            while (!_outgoing.IsClosed || _outgoing.Wait(TimeSpan.Zero) > 0)
            {
                if (_outgoing.Wait(heartbeat) > 0)
                {
                    stream.Write(_outgoing.Take());
                }
                else
                {
                    Write(Encoder.ToServer(new Ping()));
                }
            }
        }
        catch (Exception)
        {
            // The reader reports the end, and may yet find the server's reason for it.
            _outgoing.Close();
        }
    }
}
