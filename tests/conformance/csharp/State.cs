using System.Globalization;
using System.Numerics;
using System.Text.Json;

namespace Mobmind.Conformance;

/// <summary>This describes a replica and an error, as every library's driver and puppet print them.</summary>
internal static class State
{
    public static float[] Point(Vector3 at) => [at.X, at.Y, at.Z];

    public static string Id(ulong id) => id.ToString(CultureInfo.InvariantCulture);

    public static string Name(Enum value) => JsonNamingPolicy.SnakeCaseUpper.ConvertName(value.ToString());

    public static object[] List(params object[] items) => items;

    public static object ById<T>(IReadOnlyDictionary<ulong, T> all, Func<T, object> describe) =>
        all.ToDictionary(pair => pair.Key, pair => describe(pair.Value));

    public static object HeldBy(Client client) => new
    {
        tick = client.Tick,
        entities = ById(client.Replica.Entities, entity => Describe(entity, client.Tick)),
        doors = ById(client.Replica.Doors, door => List(door.Open, Point(door.Min), Point(door.Max))),
        lamps = ById(client.Replica.Lamps, lamp => List(lamp.On, Point(lamp.At), lamp.Radius, lamp.Intensity)),
        obstacles = ById(client.Replica.Obstacles, box => List(Point(box.Min), Point(box.Max), box.Yaw, box.BlocksSight)),
        regions = ById(client.Replica.Regions, box => List(box.Name, Point(box.Min), Point(box.Max), box.Safe, box.Cost)),
        things = ById(client.Replica.Things, thing => List(thing.Tag, Point(thing.At))),
        projectiles = ById(client.Replica.Projectiles, shot => List(shot.Skill, Point(shot.At), Point(shot.To), shot.Start)),
        zones = ById(client.Replica.Zones, zone => List(zone.Skill, Point(zone.At), zone.Radius, zone.Lasts)),
    };

    public static object[][] NewsOf(IEventBody body) => body switch
    {
        Attack e => [["attack", e.Skill, Name(e.Aim), Point(e.At), e.Radius, e.Windup]],
        Landed e => [["landed", e.Skill, .. e.Victims.Select(Id)]],
        Interrupted e => [["interrupted", e.Skill]],
        Signal e => [["signal", e.Name]],
        KnockedBack e => [["knocked_back", e.Distance]],
        Light e => [["light", e.Ambient]],
        _ => [],
    };

    public static string KindOf(ConnectionException error) => error switch
    {
        TokenRefusedException => "token",
        VersionMismatchException => "version",
        ClosedByServerException => "closed",
        { Failure: ConnectionFailure.Protocol } => "protocol",
        { Failure: ConnectionFailure.Tls } => "tls",
        _ => "connection",
    };

    public static string MessageOf(ConnectionException error) =>
        (error as ClosedByServerException)?.ServerMessage ?? error.Message;

    private static object Describe(Entity e, double tick)
    {
        double[] times = [tick, tick + 0.5, tick + 30];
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
            own = List(e.Mode, e.Label, e.Hidden, Id(e.Owner)),
            visible_to = e.VisibleTo.Select(Id),
            positions = times.Select(e.PositionAt).Select(Point),
            yaws = times.Select(e.YawAt),
            before = new object[] { Point(e.PositionAt(tick - 4.0)), e.YawAt(tick - 4.0) },
        };
    }
}
