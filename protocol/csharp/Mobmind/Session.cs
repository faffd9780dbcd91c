using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Threading.Tasks;

namespace Mobmind;

/// <summary>
/// This is the half of a <see cref="Client"/> that outlives its connections. Commands and queries are queued in order
/// by the call itself. Their tasks complete during <see cref="Client.Poll()"/>, or fail with <see
/// cref="RefusedException"/> or <see cref="UnansweredException"/>.
/// </summary>
public abstract class Session
{
    // This is how far the drawing clock runs on when no batch follows.
    private const double MostTicksAhead = 4;

    private readonly Stopwatch _sinceTick = Stopwatch.StartNew();
    private readonly Unpacker _unpacker = new();
    private Subscription? _subscription;
    private Link? _link;
    // This is null while a snapshot is incomplete, which cannot be resumed.
    private ulong? _stream;
    private uint? _syncedId;

    private protected Session(ClientOptions options)
    {
        Options = options.Copy();
        _subscription = options.Subscription == null ? null : Encoder.Copy(options.Subscription);
        Outbox = new Outbox(options.MaxPending);
        Replica = new Replica(Callbacks);
    }

    /// <summary>
    /// This comes after every handshake. A host that is not <c>HostKnown</c> adds its players (again).
    /// </summary>
    public event Action<Welcome>? Connected;

    /// <summary>A snapshot has ended.</summary>
    public event Action? Synced;

    /// <summary>The client fell behind and has missed events. The replica is about to be reset.</summary>
    public event Action<ResyncCause>? Resyncing;

    /// <summary>This comes after a tick's events.</summary>
    public event Action<Batch>? Ticked;

    public Replica Replica { get; }

    /// <summary>This comes from the latest handshake.</summary>
    public Welcome? Welcome { get; private set; }

    /// <summary>This is the tick of the latest batch or snapshot.</summary>
    public uint Tick { get; private set; }

    /// <summary>This is the tick to draw at, with a fraction.</summary>
    public double Now => Welcome?.World is { Stepped: false } world && !IsPaused
        ? Tick + Math.Min(_sinceTick.Elapsed.TotalSeconds * world.TickRate, MostTicksAhead)
        : Tick;

    public bool IsPaused { get; private set; }

    public bool IsConnected => _link != null;

    /// <summary>
    /// This is true when it is connected, and the replica holds the whole of the latest subscription.
    /// </summary>
    public bool IsSynced => IsConnected && (Options.Lobby || _syncedId == SubscriptionId);

    /// <summary>This counts how many commands and requests await an answer.</summary>
    public int Pending => Outbox.Count;

    private protected ClientOptions Options { get; }

    private protected Outbox Outbox { get; }

    private protected Callbacks Callbacks { get; } = new();

    private uint SubscriptionId => _subscription?.Id ?? 0;

    /// <summary>This replaces the subscription, now and for later connections.</summary>
    public void Subscribe(Subscription subscription)
    {
        Subscription numbered = Encoder.Copy(subscription);
        numbered.Id = SubscriptionId + 1;
        _subscription = numbered;
        _link?.Write(Encoder.ToServer(numbered));
    }

    /// <summary>
    /// This is for hosts. The command is copied, so its object may be reused. After a cut it is sent again, and still
    /// applied at most once.
    /// </summary>
    public Task<CommandResult> SendAsync(ICommandBody command) => Options is { Role: Role.Host, Lobby: false }
        ? Outbox.Send(command)
        : throw new InvalidOperationException("only a client with Role.Host, in a world, can send commands");

    public Task<SightAnswer> SightAsync(ulong mob) => Outbox.Ask<SightAnswer>(new SightQuery { Mob = mob });

    public Task<NearbyEnemiesAnswer> NearbyEnemiesAsync(ulong player) =>
        Outbox.Ask<NearbyEnemiesAnswer>(new NearbyEnemiesQuery { Player = player });

    public Task<PathAnswer> PathAsync(Vector3 start, Vector3 goal, float radius = 0) =>
        Outbox.Ask<PathAnswer>(new PathQuery { Start = start, Goal = goal, Radius = radius });

    /// <summary>This tests this exact segment, so add the height of the eyes.</summary>
    public Task<LineOfSightAnswer> LineOfSightAsync(Vector3 start, Vector3 goal) =>
        Outbox.Ask<LineOfSightAnswer>(new LineOfSightQuery { Start = start, Goal = goal });

    public Task<WhyAnswer> WhyAsync(ulong mob, ulong candidate = 0) =>
        Outbox.Ask<WhyAnswer>(new WhyQuery { Mob = mob, Candidate = candidate });

    public Task<RandomPointsAnswer> RandomPointsAsync(
        uint count, ulong seed = 0, Vector3? around = null, float radius = 10) =>
        Outbox.Ask<RandomPointsAnswer>(
            new RandomPointsQuery { Count = count, Seed = seed, Around = around, Radius = radius });

    /// <summary>This is who is in a circle, a cone or a line, now or up to a second ago.</summary>
    public Task<AreaAnswer> AreaAsync(AreaQuery query, string world = "") => Outbox.Ask<AreaAnswer>(query, world);

    /// <summary>
    /// This sends any request, to the connection's own world or to a named one. The type is that of the reply's body,
    /// or <c>object</c> where it has none.
    /// </summary>
    public Task<TAnswer> AskAsync<TAnswer>(IRequestBody request, string world = "") =>
        Outbox.Ask<TAnswer>(request, world);

    /// <summary>
    /// This commands a world that this client has not joined, as the identity <paramref name="host"/>. A command that
    /// is refused says so in its result.
    /// </summary>
    public Task<RunResults> RunCommandsAsync(
        string world, string host, IEnumerable<ICommandBody> commands, ulong sequence = 0)
    {
        WorldCommand[] listed = commands.Select(body => new WorldCommand { Body = body }).ToArray();
        return Outbox.Ask<RunResults>(new RunCommands { Host = host, Commands = listed, Sequence = sequence }, world);
    }

    /// <summary>These are outcomes of every world that the token allows, or of one.</summary>
    public Task<OutcomeList> ReadOutcomesAsync(float wait = 5, uint most = 256, string world = "") =>
        Outbox.Ask<OutcomeList>(new ReadOutcomes { Wait = wait, Most = most }, world);

    /// <summary>Store them first. One may still come again after a crash, under the same id.</summary>
    public Task AcknowledgeOutcomesAsync(IEnumerable<string> ids) =>
        Outbox.Ask<object>(new AcknowledgeOutcomes { Ids = ids.ToArray() });

    public Task<ReloadReport> ReloadAsync() => Outbox.Ask<ReloadReport>(new Reload());

    public Task<WorldInfo> CreateWorldAsync(CreateWorld world) => Outbox.Ask<WorldInfo>(world);

    public Task<WorldList> ListWorldsAsync() => Outbox.Ask<WorldList>(new ListWorlds());

    public Task<WorldInfo> CreateWorldAsync(string name, string template, ulong seed = 0, bool stepped = false) =>
        Outbox.Ask<WorldInfo>(new CreateWorld { Name = name, TemplateName = template, Seed = seed, Stepped = stepped });

    public Task DestroyWorldAsync(string name) => Outbox.Ask<object>(new DestroyWorld { Name = name });

    /// <summary>This takes a mob, with its state, into another world. The move outlasts a cut connection.</summary>
    public Task<MovedMob> MoveMobAsync(ulong mob, string world, Vector3 at, float? yaw = null, ulong newId = 0) =>
        Outbox.Ask<MovedMob>(new MoveMob { Mob = mob, World = world, At = at, Yaw = yaw, Id = newId });

    /// <summary>This runs a stepped or paused world. The commands sent before go into the first tick.</summary>
    public Task StepAsync(uint ticks = 1) => Outbox.Ask<object>(new Step { Ticks = ticks });

    /// <summary>This is like <see cref="StepAsync"/>, but safe to repeat when it goes unanswered.</summary>
    public Task StepToAsync(uint tick) => tick > 0
        ? Outbox.Ask<object>(new Step { ToTick = tick })
        : throw new ArgumentOutOfRangeException(nameof(tick), "the first tick to step to is 1");

    public Task SetPausedAsync(bool paused) => Outbox.Ask<object>(new SetPaused { Paused = paused });

    private protected Hello NextHello() => new()
    {
        Version = Link.ProtocolVersion,
        Role = Options.Role,
        World = Welcome?.World?.Name ?? Options.World,
        Lobby = Options.Lobby,
        Host = Welcome?.Host ?? Options.Host,
        Client = Options.ClientName,
        Compact = Options.Compact,
        Subscription = _subscription,
        Resume = _stream is { } stream && Welcome?.World is { } world
            ? new Resume { Epoch = world.Epoch, Tick = Tick, Stream = stream }
            : null,
    };

    /// <summary>This throws a <see cref="ConnectionException"/> if the connection cannot go on.</summary>
    private protected void Take(Link link, IServerBody body)
    {
        try
        {
            _unpacker.Unpack(body);
        }
        catch (InvalidDataException error)
        {
            throw new ConnectionException(ConnectionFailure.Protocol, link.Server, error.Message, false, error);
        }
        switch (body)
        {
            case Welcome welcome when !IsConnected:
                Begin(link, welcome);
                break;
            case Batch batch:
                Take(link.Server, batch);
                break;
            case Snapshot piece:
                Take(piece);
                break;
            case Results results:
                Outbox.Take(results);
                break;
            case Reply reply:
                Outbox.Take(reply);
                break;
            case WorldStatus status:
                IsPaused = status.Paused;
                _sinceTick.Restart();
                break;
        }
    }

    private protected void End(Exception? cause)
    {
        _link = null;
        Outbox.Disconnect(cause);
    }

    private void Begin(Link link, Welcome welcome)
    {
        if (welcome.World?.Epoch < Welcome?.World?.Epoch)
        {
            throw new ConnectionException(ConnectionFailure.Protocol, link.Server, "it runs an older epoch of the world");
        }
        (_link, Welcome) = (link, welcome);
        if (welcome.World is { } world)
        {
            (Replica.TickRate, IsPaused) = (world.TickRate, world.Paused);
        }
        if (!welcome.Resumed)
        {
            (_stream, _syncedId) = (null, null);
        }
        // The Hello may have been too early for it, or a resumed stream may see no difference.
        bool isOwed = welcome.Resumed && _syncedId != SubscriptionId;
        if (_subscription != null && (isOwed || _subscription != link.Hello.Subscription))
        {
            link.Write(Encoder.ToServer(_subscription));
        }
        Outbox.Connect(welcome, link.Write);
        Callbacks.Call(Connected, welcome);
    }

    private void Take(string server, Batch batch)
    {
        if (batch.Tick != Tick + 1)
        {
            _stream = null;
            string why = $"the batch of tick {batch.Tick} followed {Tick}";
            throw new ConnectionException(ConnectionFailure.Protocol, server, why);
        }
        Apply(batch.Tick, batch.Events);
        Callbacks.Call(Ticked, batch);
    }

    private void Take(Snapshot piece)
    {
        (_stream, _syncedId) = (null, null);
        if (piece.Resync != ResyncCause.None)
        {
            Callbacks.Call(Resyncing, piece.Resync);
        }
        if (piece.Reset)
        {
            Replica.Reset();
        }
        Apply(piece.Tick, piece.Events);
        if (piece.Last)
        {
            (_stream, _syncedId) = (piece.Stream, piece.Subscription);
            Callbacks.Call(Synced);
        }
    }

    private void Apply(uint tick, IReadOnlyList<Event> events)
    {
        if (tick != Tick)
        {
            Tick = tick;
            _sinceTick.Restart();
        }
        foreach (Event next in events)
        {
            Replica.Apply(tick, next);
        }
    }
}
