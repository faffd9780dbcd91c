namespace Mobmind;

/// <summary>This is an event as a game receives it. Match on the class of its body.</summary>
public readonly struct WorldEvent
{
    internal WorldEvent(uint tick, Entity? entity, IEventBody body)
    {
        Tick = tick;
        Entity = entity;
        Body = body;
    }

    public uint Tick { get; }

    /// <summary>This is whom it belongs to, or null for a door, lamp, thing or noise.</summary>
    public Entity? Entity { get; }

    public IEventBody Body { get; }
}
