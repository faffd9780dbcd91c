using System;
using System.Collections.Generic;
using System.Linq;

namespace Mobmind;

/// <summary>
/// This turns the compact encoding back into plain events, so that nothing else has to know of it. It must see every
/// batch and snapshot of one stream, in order, also across a resume. The rest is generated.
/// </summary>
internal sealed partial class Unpacker
{
    private const ulong MostNames = 65_536;

    private readonly Dictionary<ulong, (ulong Id, Subject Subject)> _owners = new();
    private readonly Dictionary<ulong, string> _names = new();

    /// <summary>This moves a message's <c>Packed</c> to its <c>Events</c>, or throws an InvalidDataException.</summary>
    public void Unpack(IServerBody body)
    {
        if (body is Snapshot { Reset: true })
        {
            _owners.Clear();
            _names.Clear();
        }
        if (body is Snapshot { Packed.Count: > 0 } piece)
        {
            (piece.Events, piece.Packed) = (EventsOf(piece.Packed), Array.Empty<byte>());
        }
        if (body is Batch { Packed.Count: > 0 } batch)
        {
            (batch.Events, batch.Packed) = (EventsOf(batch.Packed), Array.Empty<byte>());
        }
    }

    private List<Event> EventsOf(IReadOnlyList<byte> packed)
    {
        var events = new List<Event>();
        var records = new PackedTable(packed as byte[] ?? packed.ToArray(), _names);
        while (!records.AtEnd)
        {
            if (Read(records.Sized()) is { Body: not null } next)
            {
                events.Add(next);
            }
        }
        return events;
    }

    private Event? Read(PackedTable record)
    {
        (ulong kind, ulong key) = (record.ReadUnsigned(), record.ReadUnsigned());
        if (kind == 0)
        {
            _names[key] = key < MostNames ? record.RestAsText() : throw PackedTable.Malformed("there are too many names");
        }
        if (kind == 0 || kind > (ulong)Encoder.EventKinds.Count)
        {
            return null;
        }
        if (AddsEntity(kind))
        {
            var subject = (Subject)record.ReadUnsigned();
            _owners[key] = (record.ReadId(), subject);
        }
        (ulong Id, Subject Subject) owner = default;
        if (key != 0 && !_owners.TryGetValue(key, out owner))
        {
            return null;
        }
        if (RemovesEntity(kind))
        {
            _owners.Remove(key);
        }
        return new Event { Entity = owner.Id, Subject = owner.Subject, Body = UnpackBody(kind, record.Open()) };
    }
}
