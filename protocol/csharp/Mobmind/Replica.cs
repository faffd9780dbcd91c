using System;
using System.Collections.Generic;
using System.Linq;

namespace Mobmind;

/// <summary>
/// A replica holds the entities and fixtures in a client's interest, by id. It changes only during <see
/// cref="Client.Poll()"/>, and raises each event after applying it.
/// </summary>
public sealed partial class Replica
{
    private readonly Dictionary<ulong, Entity> _entities = new();
    private readonly Callbacks _callbacks;

    internal Replica(Callbacks callbacks) => _callbacks = callbacks;

    public event Action<WorldEvent>? EventApplied;

    public event Action<Entity>? Added;

    /// <summary>
    /// This comes for whatever cause: the entity died, went out of the interest, or the replica was reset.
    /// </summary>
    public event Action<Entity>? Removed;

    public event Action<Entity, TargetChanged>? TargetChanged;

    public event Action<Entity, TargetFound>? TargetFound;

    public event Action<Entity, TargetLost>? TargetLost;

    public IReadOnlyDictionary<ulong, Entity> Entities => _entities;

    public IEnumerable<Entity> Mobs => _entities.Values.Where(entity => !entity.IsPlayer);

    public IEnumerable<Entity> Players => _entities.Values.Where(entity => entity.IsPlayer);

    public uint TickRate { get; internal set; } = 20;

    internal void Reset()
    {
        foreach (ulong id in _entities.Keys.ToArray())
        {
            Remove(id);
        }
        ClearFixtures();
    }

    /// <summary>This passes over events of unknown kinds, and those of entities that it does not hold.</summary>
    internal void Apply(uint tick, Event next)
    {
        if (next.Body is not { } body)
        {
            return;
        }
        Entity? entity = null;
        if (AddsEntity(body))
        {
            Remove(next.Entity);
            _entities[next.Entity] = entity = new Entity(next.Entity, next.Subject == Subject.Player, TickRate);
            entity.Apply(tick, body);
            _callbacks.Call(Added, entity);
        }
        else if (next.Entity == 0)
        {
            ApplyToFixtures(body);
        }
        else if (!_entities.TryGetValue(next.Entity, out entity))
        {
            return;
        }
        else if (RemovesEntity(body))
        {
            Remove(entity.Id);
        }
        else
        {
            entity.Apply(tick, body);
            entity.Announce(body, _callbacks);
            _callbacks.CallTarget(entity, body, TargetChanged, TargetFound, TargetLost);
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
}
