using System;
using System.Collections.Generic;
using System.Linq;

namespace Mobmind;

/// <summary>
/// The entities and fixtures in a client's interest, by id. It changes only during
/// <see cref="Client.Poll()"/>, and raises each event after applying it.
/// </summary>
public sealed class Replica
{
    private readonly Dictionary<ulong, Entity> _entities = new();
    private readonly Dictionary<ulong, Door> _doors = new();
    private readonly Dictionary<ulong, Lamp> _lamps = new();
    private readonly Dictionary<ulong, Thing> _things = new();
    private readonly Callbacks _callbacks;

    internal Replica(Callbacks callbacks) => _callbacks = callbacks;

    public event Action<WorldEvent>? EventApplied;

    public event Action<Entity>? Added;

    /// <summary>For whatever cause: it died, went out of the interest, or the replica was reset.</summary>
    public event Action<Entity>? Removed;

    public event Action<Entity, TargetChanged>? TargetChanged;

    public event Action<Entity, TargetFound>? TargetFound;

    public event Action<Entity, TargetLost>? TargetLost;

    public IReadOnlyDictionary<ulong, Entity> Entities => _entities;

    public IEnumerable<Entity> Mobs => _entities.Values.Where(entity => !entity.IsPlayer);

    public IEnumerable<Entity> Players => _entities.Values.Where(entity => entity.IsPlayer);

    public IReadOnlyDictionary<ulong, Door> Doors => _doors;

    public IReadOnlyDictionary<ulong, Lamp> Lamps => _lamps;

    public IReadOnlyDictionary<ulong, Thing> Things => _things;

    public uint TickRate { get; internal set; } = 20;

    internal void Reset()
    {
        foreach (ulong id in _entities.Keys.ToArray())
        {
            Remove(id);
        }
        _doors.Clear();
        _lamps.Clear();
        _things.Clear();
    }

    /// <summary>Passes over events of unknown kinds, and those of entities that it does not hold.</summary>
    internal void Apply(uint tick, Event next)
    {
        if (next.Body is not { } body)
        {
            return;
        }
        Entity? entity = null;
        if (body is Entered or Spawned or PlayerJoined)
        {
            Remove(next.Entity);
            _entities[next.Entity] = entity = new Entity(next.Entity, next.Subject == Subject.Player, TickRate);
            entity.Apply(tick, body);
            _callbacks.Call(Added, entity);
        }
        else if (next.Entity == 0)
        {
            ChangeFixture(body);
        }
        else if (!_entities.TryGetValue(next.Entity, out entity))
        {
            return;
        }
        else if (body is Left or Despawned or PlayerLeft)
        {
            Remove(entity.Id);
        }
        else
        {
            entity.Apply(tick, body);
            Announce(entity, body);
        }
        _callbacks.Call(EventApplied, new WorldEvent(tick, entity, body));
    }

    private void Remove(ulong id)
    {
        if (_entities.Remove(id, out Entity entity))
        {
            _callbacks.Call(Removed, entity);
        }
    }

    private void ChangeFixture(IEventBody body)
    {
        switch (body)
        {
            case Door door:
                _doors[door.Id] = door;
                break;
            case Lamp lamp:
                _lamps[lamp.Id] = lamp;
                break;
            case Thing { Present: true } thing:
                _things[thing.Id] = thing;
                break;
            case Thing thing:
                _things.Remove(thing.Id);
                break;
            case FixtureLeft { Kind: FixtureKind.Door } left:
                _doors.Remove(left.Id);
                break;
            case FixtureLeft { Kind: FixtureKind.Lamp } left:
                _lamps.Remove(left.Id);
                break;
            case FixtureLeft { Kind: FixtureKind.Thing } left:
                _things.Remove(left.Id);
                break;
        }
    }

    private void Announce(Entity mob, IEventBody body)
    {
        mob.Announce(body, _callbacks);
        switch (body)
        {
            case TargetChanged changed:
                _callbacks.Call(TargetChanged, mob, changed);
                break;
            case TargetFound found:
                _callbacks.Call(TargetFound, mob, found);
                break;
            case TargetLost lost:
                _callbacks.Call(TargetLost, mob, lost);
                break;
        }
    }
}
