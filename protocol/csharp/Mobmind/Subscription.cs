using System;
using System.Linq;
using System.Numerics;

namespace Mobmind;

public sealed partial class Subscription
{
    /// <summary>This is for a host that only commands.</summary>
    public static Subscription Nothing() => new() { Interest = Interest.None };

    public static Subscription World() => new() { Interest = Interest.World };

    /// <summary>This is a rectangle on the ground, at any height.</summary>
    public static Subscription Area(Vector3 min, Vector3 max) => new() { Interest = Interest.Area, Min = min, Max = max };

    /// <summary>This is a player and what is around it.</summary>
    public static Subscription Follow(ulong player, float radius) =>
        new() { Interest = Interest.Follow, Player = player, Radius = radius };

    /// <summary>
    /// This is a copy that is limited to these classes of event, and to those that add or remove something. What the
    /// others would have changed in the replica goes stale.
    /// </summary>
    public Subscription Only(params Type[] events)
    {
        var copy = (Subscription)MemberwiseClone();
        copy.Kinds = events.Select(KindOf).ToArray();
        return copy;
    }

    /// <summary>This is a copy for a thin client, with a budget in bytes a second or none.</summary>
    public Subscription Thinned(uint budget = 0)
    {
        var copy = (Subscription)MemberwiseClone();
        (copy.Thin, copy.Budget) = (true, budget);
        return copy;
    }

    private static byte KindOf(Type type) =>
        Encoder.EventKinds.TryGetValue(type, out byte kind)
            ? kind
            : throw new ArgumentException($"{type.Name} is not a class of event");
}
