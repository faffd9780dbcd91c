// This is the C# library's part in the conformance test. See ../README.md.

using System.Globalization;
using System.Numerics;
using System.Security.Cryptography.X509Certificates;
using System.Text.Json;
using System.Text.Json.Nodes;
using Mobmind;
using static Mobmind.Conformance.Acts;
using static Mobmind.Conformance.State;

if (args is ["api", var library])
{
    Console.WriteLine(string.Join("\n", Mobmind.Conformance.Api.Facts(System.Reflection.Assembly.LoadFile(library))));
    return;
}
if (args is [var options])
{
    Mobmind.Conformance.Puppet.Run(JsonNode.Parse(options)!);
    return;
}
using var client = new Client(new ClientOptions
{
    Role = Enum.Parse<Role>(args[0], ignoreCase: true),
    Servers = [args[1]],
    World = args[2],
    Compact = Environment.GetEnvironmentVariable("MOBMIND_ENCODING") == "compact",
    Token = args[3],
    TrustedRoot = args[4] == "" ? null : new X509Certificate2(args[4]),
    ConnectTimeout = TimeSpan.FromSeconds(60),
});
var resumed = new List<bool>();
var targets = new List<string>();
var news = new List<object>();
client.Replica.EventApplied += e => news.AddRange(NewsOf(e.Body));
client.Connected += welcome => resumed.Add(welcome.Resumed);
client.Replica.TargetChanged += (mob, e) => targets.Add($"{mob.Id} changed {e.Target}");
client.Replica.TargetFound += (mob, e) => targets.Add($"{mob.Id} found {e.Target}");
client.Replica.TargetLost += (mob, e) => targets.Add($"{mob.Id} lost {e.Target}");
try
{
    client.Wait(client.ConnectAsync());
    Say(Everything());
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
    Say(new { error = KindOf(error), message = MessageOf(error) });
}

static void Say(object answer) => Console.WriteLine(JsonSerializer.Serialize(answer));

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

object Everything() => new { replica = HeldBy(client), resumed, targets, news };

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
    return Everything();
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
