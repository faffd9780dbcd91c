using System;
using System.IO;
using System.Numerics;
using W = mobmind.wire;

namespace Mobmind;

/// <summary>This reads a whole frame, so that a bad one is never half applied. The rest is generated.</summary>
internal sealed partial class Decoder
{
    // Offsets can share their targets, so a small frame can stand for a vast message.
    private const int MostExpansion = 64;

    private readonly int _frameBytes;
    private long _budget;

    private Decoder(int frameBytes)
    {
        _frameBytes = frameBytes;
        _budget = (long)frameBytes * MostExpansion;
    }

    /// <summary>This gives null for a kind that this release does not know.</summary>
    public static IServerBody? FromServer(byte[] frame, int start = 0) =>
        Decode(frame, start, static (self, bytes) => self.Read(W.ServerMessage.GetRootAsServerMessage(bytes)).Body);

    public static IClientBody? FromClient(byte[] frame, int start = 0) =>
        Decode(frame, start, static (self, bytes) => self.Read(W.ClientMessage.GetRootAsClientMessage(bytes)).Body);

    private static T Decode<T>(byte[] frame, int start, Func<Decoder, ByteBuffer, T> read)
    {
        try
        {
            return read(new Decoder(frame.Length), new ByteBuffer(frame, start));
        }
        catch (Exception error) when (error is ArgumentException or IndexOutOfRangeException or InvalidOperationException)
        {
            throw new InvalidDataException("the frame is not a message of this protocol", error);
        }
    }

    private static Vector3 Point(W.Vec3? point) => point is { } at ? new Vector3(at.X, at.Y, at.Z) : default;

    private string Text(string? text)
    {
        Spend(text?.Length ?? 0);
        return text ?? "";
    }

    private T[] List<TTable, T>(TTable table, int count, Func<Decoder, TTable, int, T> item)
    {
        Spend(count);
        T[] items = count == 0 ? Array.Empty<T>() : new T[count];
        for (int i = 0; i < count; i++)
        {
            items[i] = item(this, table, i);
        }
        return items;
    }

    private void Spend(int count)
    {
        _budget -= count;
        if (count < 0 || count > _frameBytes || _budget < 0)
        {
            throw new InvalidDataException($"the frame decodes to more than {MostExpansion} times its size");
        }
    }
}
