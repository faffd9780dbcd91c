using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.IO;
using System.Numerics;
using System.Text;

namespace Mobmind;

/// <summary>This reads the values of the compact encoding, which docs/compact-encoding.md describes.</summary>
internal sealed class PackedTable
{
    private const ulong LowBits = (1UL << 53) - 1;

    private readonly Dictionary<ulong, string> _names;
    private ReadOnlyMemory<byte> _bytes;
    private ulong _mask;
    // Later points are offsets from this one, in centimetres, or repeat one of the earliest two.
    private (long X, long Y, long Z)? _origin;
    private Vector3? _first;
    private Vector3? _second;

    public PackedTable(ReadOnlyMemory<byte> bytes, Dictionary<ulong, string> names) => (_bytes, _names) = (bytes, names);

    public bool AtEnd => _bytes.IsEmpty;

    public static InvalidDataException Malformed(string why) => new($"a frame's packed events are malformed: {why}");

    /// <summary>This reads the mask that says which fields follow.</summary>
    public PackedTable Open()
    {
        _mask = AtEnd ? 0 : ReadUnsigned();
        return this;
    }

    /// <summary>This says whether the next field is there.</summary>
    public bool Has()
    {
        bool isThere = (_mask & 1) != 0;
        _mask >>= 1;
        return isThere;
    }

    public ulong ReadUnsigned(int mostBytes = 7)
    {
        ulong value = 0;
        for (int i = 0; i < mostBytes; i++)
        {
            byte next = Take(1).Span[0];
            value |= (ulong)(next & 0x7F) << (7 * i);
            if (next < 0x80)
            {
                return value;
            }
        }
        throw Malformed("a number is too long");
    }

    public long ReadSigned() => Unzigzag(ReadUnsigned());

    public bool ReadFlag() => ReadUnsigned() != 0;

    public ulong ReadId()
    {
        ulong value = ReadUnsigned(10);
        return (value & ~LowBits) | ((value & LowBits) >> 1) | ((value & 1) << 52);
    }

    public float ReadNumber()
    {
        ulong head = ReadUnsigned();
        return (head % 4) switch
        {
            0 => Unzigzag(head / 4),
            1 => (float)(Unzigzag(head / 4) / 4.0),
            2 => (float)(Unzigzag(head / 4) / 100.0),
            _ => BitConverter.Int32BitsToSingle(BinaryPrimitives.ReadInt32LittleEndian(Take(4).Span)),
        };
    }

    public Vector3 ReadPoint()
    {
        ulong head = ReadUnsigned();
        Vector3 point = head % 4 == 3 ? ReadSpecialPoint(head / 4) : ReadRoundedPoint(head % 4, Unzigzag(head / 4));
        _second ??= _first.HasValue ? point : null;
        _first ??= point;
        return point;
    }

    public string ReadText()
    {
        ulong head = ReadUnsigned();
        if (head % 2 == 1)
        {
            return Encoding.UTF8.GetString(Take(head / 2).Span);
        }
        return _names.TryGetValue(head / 2, out string? name) ? name : throw Malformed("a name was never defined");
    }

    public string RestAsText() => Encoding.UTF8.GetString(_bytes.Span);

    public PackedTable Sized() => new(Take(ReadUnsigned()), _names);

    public PackedTable Table() => Sized().Open();

    public T[] List<T>(Func<PackedTable, T> read)
    {
        ulong count = ReadUnsigned();
        T[] items = count <= (ulong)_bytes.Length ? new T[count] : throw Malformed("they end too soon");
        for (int i = 0; i < items.Length; i++)
        {
            items[i] = read(this);
        }
        return items;
    }

    private static long Unzigzag(ulong value) => (long)(value >> 1) ^ -(long)(value & 1);

    private ReadOnlyMemory<byte> Take(ulong count)
    {
        ReadOnlyMemory<byte> taken = count <= (ulong)_bytes.Length ? _bytes[..(int)count] : throw Malformed("they end too soon");
        _bytes = _bytes[taken.Length..];
        return taken;
    }

    private Vector3 ReadSpecialPoint(ulong which) => which switch
    {
        0 => new Vector3(ReadNumber(), ReadNumber(), ReadNumber()),
        1 when _first is { } point => point,
        2 when _second is { } point => point,
        _ => throw Malformed("a point repeats one that is not there"),
    };

    private Vector3 ReadRoundedPoint(ulong form, long x)
    {
        (long y, long z) = (form == 0 ? 0 : ReadSigned(), ReadSigned());
        if (_origin is { } origin && form != 2)
        {
            (x, y, z) = (x + origin.X, y + origin.Y, z + origin.Z);
        }
        _origin ??= (x, y, z);
        return new Vector3((float)(x / 100.0), (float)(y / 100.0), (float)(z / 100.0));
    }
}
