using System.Numerics;
using static Mobmind.Tests.Check;

namespace Mobmind.Tests;

/// <summary>This tests what needs no server. The transcripts in tests/conformance cover the rest.</summary>
internal static class LibraryTests
{
    private static readonly Vector3[] Corner = [new(0, 0, 2), new(4, 0, 2)];

    public static void ABadAddressIsRefusedAtOnce()
    {
        foreach (string address in new[] { "", "a:b", "a:0", "a:70000", "tcp://a", "a/b", "u@a", "::1" })
        {
            Throws<ArgumentException>(() => new Client(address).Dispose());
        }
        Equal(Address.Parse("[::1]").ToString(), "[::1]:7777");
    }

    public static void ANullInACommandIsReportedByTheCall()
    {
        using var host = new Client(new ClientOptions { Role = Role.Host });
        var error = Throws<ArgumentException>(() => host.SendAsync(new SetPlayers { Players = [null!] }));
        Equal(error.Message, "SetPlayers.Players[0] is null");
    }

    public static void EnginesGetTheirOwnAxes()
    {
        var at = new Vector3(1, 2, 3);
        Equal((Axes.ToUnity(at), Axes.ToUnreal(at)), (new Vector3(-1, 2, 3), new Vector3(100, 300, 200)));
        Equal(Axes.FromUnreal(Axes.ToUnreal(at)), at);
        Equal((Axes.YawToUnity(90), Axes.YawToUnreal(120), Axes.WrapYaw(-1e-20f)), (270, 330, 0));
    }

    public static void ZeroIsNotAbsent()
    {
        var zeros = new SetPlayer { Id = ulong.MaxValue, Yaw = 0, Stance = Stance.Standing };
        var copy = (SetPlayer)Encoder.Copy(new Commands { Items = [new() { Body = zeros }] }).Items[0].Body!;
        Equal((copy.Id, copy.Yaw, copy.Stance, copy.Light, copy.At), (ulong.MaxValue, 0, Stance.Standing, null, null));
    }

    public static void ADamagedFrameThrowsOnlyInvalidData()
    {
        var entered = new Entered { Archetype = "ghoul", Effects = ["a", "b"], Motion = new() { Points = Corner } };
        byte[] frame = Encoder.ToClient(new Batch { Events = [new() { Body = entered }, new() { Body = new Say { Text = "é" } }] })[4..];
        var chance = new Random(1);
        int refused = 0;
        for (int i = 0; i < 5000; i++)
        {
            byte[] damaged = [.. frame];
            damaged[chance.Next(frame.Length)] = (byte)chance.Next(256);
            try
            {
                Decoder.FromServer(damaged);
            }
            catch (InvalidDataException)
            {
                refused++;
            }
        }
        Equal(refused > 500, true);
    }
}
