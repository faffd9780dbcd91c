using System;
using System.Collections.Generic;
using System.Numerics;
using W = mobmind.wire;

namespace Mobmind;

/// <summary>This makes frames, with their size prefix. The rest is generated.</summary>
internal sealed partial class Encoder
{
    public const int PrefixBytes = 4;

    private readonly FlatBufferBuilder _builder = new(256);

    private Encoder()
    {
    }

    public static byte[] ToServer(IClientBody body)
    {
        var encoder = new Encoder();
        return encoder.Finish(encoder.Write(new ClientMessage { Body = body }).Value);
    }

    public static byte[] ToClient(IServerBody body)
    {
        var encoder = new Encoder();
        return encoder.Finish(encoder.Write(new ServerMessage { Body = body }).Value);
    }

    /// <summary>This is a deep copy, for a message that is sent after its caller may have reused it.</summary>
    public static T Copy<T>(T body)
        where T : IClientBody => (T)Decoder.FromClient(ToServer(body), PrefixBytes)!;

    private static ArgumentException NotAMember(object? body) =>
        new($"{body?.GetType().Name ?? "null"} is not a message of the protocol");

    private static TBuilt[] Map<T, TBuilt>(IReadOnlyList<T>? items, string field, Func<T, TBuilt> build)
    {
        var built = new TBuilt[items?.Count ?? 0];
        for (int i = 0; i < built.Length; i++)
        {
            built[i] = build(items![i] ?? throw new ArgumentException($"{field}[{i}] is null"));
        }
        return built;
    }

    private byte[] Finish(int root)
    {
        _builder.FinishSizePrefixed(root);
        return _builder.SizedByteArray();
    }

    private Offset<W.Vec3> Write(Vector3 at) => W.Vec3.CreateVec3(_builder, at.X, at.Y, at.Z);

    private VectorOffset Write(IReadOnlyList<Vector3> points)
    {
        _builder.StartVector(3 * sizeof(float), points.Count, sizeof(float));
        for (int i = points.Count - 1; i >= 0; i--)
        {
            Write(points[i]);
        }
        return _builder.EndVector();
    }
}
