using System.Diagnostics;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Cryptography.X509Certificates;

namespace Mobmind.Tests;

/// <summary>A client, and a server on loopback that says only what a test tells it to.</summary>
internal sealed class Rig : IDisposable
{
    public const ulong Big = (1UL << 53) + 1;

    private static readonly TimeSpan Deadline = TimeSpan.FromSeconds(60);

    private readonly TcpListener _listener = new(IPAddress.Loopback, 0);
    private Stream _peer = Stream.Null;

    public Rig(Action<ClientOptions>? configure = null)
    {
        _listener.Start();
        var options = new ClientOptions
        {
            Servers = [Address],
            FirstBackoff = TimeSpan.FromMilliseconds(1),
            ConnectTimeout = Deadline,
        };
        configure?.Invoke(options);
        Client = new Client(options);
        Connecting = Client.ConnectAsync();
    }

    public string Address => _listener.LocalEndpoint.ToString()!;

    public Client Client { get; }

    public Task Connecting { get; }

    public static Event OfMob(IEventBody body) => new() { Entity = Big, Subject = Subject.Mob, Body = body };

    public static Batch BatchOf(uint tick, params IEventBody[] bodies) =>
        new() { Tick = tick, Events = bodies.Select(OfMob).ToArray() };

    public Rig Connect(Action<Welcome>? change = null)
    {
        Accept();
        Welcome(change);
        Wait(Connecting);
        return this;
    }

    public Hello Accept(X509Certificate2? certificate = null)
    {
        Until(_listener.Pending);
        Cut();
        _peer = new NetworkStream(_listener.AcceptSocket(), ownsSocket: true);
        if (certificate != null)
        {
            var secure = new SslStream(_peer);
            _peer = secure;
            secure.AuthenticateAsServer(certificate);
        }
        return Read<Hello>();
    }

    /// <summary>Unless it resumes, one mob follows at tick 10.</summary>
    public void Welcome(Action<Welcome>? change = null)
    {
        var world = new WorldInfo { Name = "crypt", Epoch = 7, TickRate = 20 };
        var welcome = new Welcome { Version = 1, World = world, MaxFrameBytes = 1 << 20, Host = "h1" };
        change?.Invoke(welcome);
        var snapshot = new Snapshot { Tick = 10, Reset = true, Last = true, Stream = 99, Events = [OfMob(new Entered { Health = 100 })] };
        Send(welcome.Resumed ? [welcome] : [welcome, snapshot]);
    }

    public void Send(params IServerBody[] bodies) => Write(bodies.SelectMany(Encoder.ToClient).ToArray());

    public void Write(byte[] bytes) => _peer.Write(bytes);

    public T Read<T>(bool polling = true)
    {
        Task<IClientBody?> reading = Task.Run(() =>
        {
            byte[] prefix = new byte[4];
            _peer.ReadExactly(prefix);
            byte[] frame = new byte[BitConverter.ToInt32(prefix)];
            _peer.ReadExactly(frame);
            return Decoder.FromClient(frame);
        });
        if (polling)
        {
            Until(() => reading.IsCompleted);
        }
        return (T)reading.WaitAsync(Deadline).Result!;
    }

    public void Cut() => _peer.Dispose();

    public void Until(Func<bool> condition)
    {
        for (var clock = Stopwatch.StartNew(); !condition(); Client.Poll(TimeSpan.FromMilliseconds(1)))
        {
            Check.Equal(clock.Elapsed < Deadline, true);
        }
    }

    public void Wait(Task task)
    {
        Until(() => task.IsCompleted);
        task.GetAwaiter().GetResult();
    }

    public T Fails<T>(Task task)
        where T : Exception => Check.Throws<T>(() => Wait(task));

    public void Dispose()
    {
        Cut();
        Client.Dispose();
        _listener.Dispose();
    }
}
