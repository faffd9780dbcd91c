// The C# library's part in the conformance test. See ../README.md.

using System.Globalization;
using System.Numerics;
using System.Security.Cryptography.X509Certificates;
using System.Text.Json;
using Mobmind;
using static Mobmind.Conformance.Acts;

using var client = new Client(new ClientOptions
{
    Role = Enum.Parse<Role>(args[0], ignoreCase: true),
    Servers = [args[1]],
    World = args[2],
    Token = args[3],
    TrustedRoot = args[4] == "" ? null : new X509Certificate2(args[4]),
    ConnectTimeout = TimeSpan.FromSeconds(60),
});
var resumed = new List<bool>();
var targets = new List<string>();
client.Connected += welcome => resumed.Add(welcome.Resumed);
client.Replica.TargetChanged += (mob, e) => targets.Add($"{mob.Id} changed {e.Target}");
client.Replica.TargetFound += (mob, e) => targets.Add($"{mob.Id} found {e.Target}");
client.Replica.TargetLost += (mob, e) => targets.Add($"{mob.Id} lost {e.Target}");
try
{
    client.Wait(client.ConnectAsync());
    Say(State());
    while (client.Wait(Task.Run(Console.ReadLine)) is { } line)
    {
        Say(line.Split(' ') switch
        {
            ["play", var act, var tick] => client.Wait(Play(act, uint.Parse(tick, CultureInfo.InvariantCulture))),
            ["watch", var tick] => Watch(uint.Parse(tick, CultureInfo.InvariantCulture)),
            ["narrow"] => Narrow(),
            _ => client.Wait(Ask()),
        });
    }
}
catch (ConnectionException error)
{
    string kind = error switch
    {
        TokenRefusedException => "token",
        VersionMismatchException => "version",
        ClosedByServerException => "closed",
        _ => "connection",
    };
    Say(new { error = kind, message = (error as ClosedByServerException)?.ServerMessage ?? error.Message });
}

static void Say(object answer) => Console.WriteLine(JsonSerializer.Serialize(answer));

static float[] Point(Vector3 at) => [at.X, at.Y, at.Z];

static string Id(ulong id) => id.ToString(CultureInfo.InvariantCulture);

static string Name(Enum value) => JsonNamingPolicy.SnakeCaseUpper.ConvertName(value.ToString());

static object[] List(params object[] items) => items;

static object ById<T>(IReadOnlyDictionary<ulong, T> all, Func<T, object> describe) =>
    all.ToDictionary(pair => pair.Key, pair => describe(pair.Value));

static async Task<object[]> ResultOf(Task<CommandResult> command)
{
    try
    {
        CommandResult result = await command;
        return [result.Tick, Id(result.Id)];
    }
    catch (RefusedException error)
    {
        return [Name(error.Refusal)];
    }
}

object Describe(Entity e)
{
    double[] times = [client.Tick, client.Tick + 0.5, client.Tick + 30];
    return new
    {
        player = e.IsPlayer,
        target = Id(e.Target),
        names = List([e.Archetype, e.Faction, e.Clip, .. e.Effects]),
        enums = List(Name(e.Type), Name(e.State), Name(e.Rate), Name(e.Stance)),
        flags = List(e.Detected, e.Aggression, e.ActionDelay, e.Untargetable),
        health = List(e.Health, e.MaxHealth),
        profile = List(e.SightRadius, e.SightAngle, e.TurnRate, e.Radius),
        velocity = Point(e.Velocity),
        positions = times.Select(e.PositionAt).Select(Point),
        yaws = times.Select(e.YawAt),
    };
}

object State()
{
    var replica = new
    {
        tick = client.Tick,
        entities = ById(client.Replica.Entities, Describe),
        doors = ById(client.Replica.Doors, door => List(door.Open, Point(door.Min), Point(door.Max))),
        lamps = ById(client.Replica.Lamps, lamp => List(lamp.On, Point(lamp.At), lamp.Radius, lamp.Intensity)),
        things = ById(client.Replica.Things, thing => List(thing.Tag, Point(thing.At))),
    };
    return new { replica, resumed, targets };
}

async Task<object> Play(string act, uint tick)
{
    Task<object[]>[] results = Named(act).Select(client.SendAsync).Select(ResultOf).ToArray();
    try
    {
        await client.StepToAsync(tick);
    }
    catch (UnansweredException)
    {
        await client.StepToAsync(tick);
    }
    return await Task.WhenAll(results);
}

object Watch(uint tick)
{
    client.PollUntil(() => client.IsSynced && client.Tick >= tick);
    return State();
}

object Narrow()
{
    client.Subscribe(Subscription.Area(At(0, 0), At(8, 8)));
    return Watch(0);
}

async Task<object> Ask()
{
    SightAnswer sight = await client.SightAsync(Guard);
    WhyAnswer why = await client.WhyAsync(Guard, Hero);
    PathAnswer path = await client.PathAsync(At(14.5, 2.5), At(44.5, 4.5));
    return new
    {
        sight = List([sight.Radius, sight.Angle, Id(sight.Target), .. sight.Visible.Select(Id)]),
        enemies = (await client.NearbyEnemiesAsync(Hero)).Mobs.Select(Id),
        path = List([path.Length, .. path.Points.Select(Point)]),
        clear = (await client.LineOfSightAsync(new Vector3(2, 1, 2), new Vector3(20, 1, 2))).Clear,
        why = List([why.WhyState, .. why.Candidates.Select(candidate => candidate.Why)]),
        points = (await client.RandomPointsAsync(3, Wolf)).Points.Select(Point),
        templates = (await client.ListWorldsAsync()).Templates,
    };
}
