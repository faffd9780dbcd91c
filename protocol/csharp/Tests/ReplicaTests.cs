using System.Numerics;
using static Mobmind.Tests.Check;

namespace Mobmind.Tests;

internal static class ReplicaTests
{
    private static readonly Vector3[] Corner = [new(0, 0, 2), new(4, 0, 2)];

    public static void AMobFollowsItsCornersAndStaysAtTheLast()
    {
        (Replica replica, Entity mob) = OneMob();
        // Too late a tick for single precision.
        const uint Start = 4_000_000_000;
        replica.Play(Start, new MoveTarget { Points = Corner, Speed = 2 });
        Equal((mob.PositionAt(0), mob.PositionAt(Start + 2.5)), (Vector3.Zero, new Vector3(0, 0, 0.5f)));
        Equal((mob.PositionAt(Start + 15), mob.PositionAt(Start + 999)), (new Vector3(1, 0, 2), Corner[1]));
        Equal((mob.YawAt(Start + 10), mob.YawAt(Start + 15), mob.YawAt(Start + 999)), (0, 45, 90));
    }

    public static void ArrivingKeepsTheYawReached()
    {
        (Replica replica, Entity mob) = OneMob();
        replica.Play(100, new MoveTarget { Points = Corner, Speed = 2 });
        replica.Play(115, new Arrived { At = Vector3.One });
        Equal((mob.PositionAt(999), mob.YawAt(999)), (Vector3.One, 45));
    }

    public static void ATurnTakesTheShorterWayAndGoesOnWhileStrafing()
    {
        (Replica replica, Entity mob) = OneMob();
        replica.Play(0, new Turned { From = 10, Yaw = 280 }, new MoveTarget { Points = Corner, Yaw = 10, Strafing = true });
        Equal((mob.YawAt(5), mob.YawAt(99)), (325, 280));
        replica.Play(100, new Turned { From = 180, Yaw = 0 });
        Equal(mob.YawAt(110), 270);
    }

    public static void OnlyAReportMovesAMobWhosePathIsAdvice()
    {
        (Replica replica, Entity mob) = OneMob();
        replica.Play(0, new MoveTarget { Points = Corner, Speed = 2, Advisory = true }, new Placed { At = Vector3.One, Yaw = 30 });
        Equal(mob.Motion != null, true);
        replica.Play(2, new Arrived { At = Corner[1] });
        Equal((mob.PositionAt(50), mob.YawAt(50)), (Vector3.One, 30));
    }

    public static void AMobsHandlersSeeItsNewTargetAndLeavingLosesNone()
    {
        (Replica replica, Entity mob) = OneMob();
        string seen = "";
        mob.TargetChanged += (self, _) => seen += $"changed {self.Target}, ";
        mob.TargetFound += (self, _) => seen += $"found {self.Target}, ";
        mob.TargetLost += (self, _) => seen += $"lost {self.Target}, ";
        replica.Removed += _ => seen += "removed";
        replica.Play(1, new TargetChanged { Target = 5 }, new TargetFound { Target = 5 }, new TargetLost { Target = 5 });
        replica.Play(2, new Left(), new TargetLost());
        Equal(seen, "changed 5, found 5, lost 0, removed");
    }

    public static void ARenewedEffectKeepsItsPlace()
    {
        (Replica replica, Entity mob) = OneMob();
        replica.Play(1, [.. "abca".Select(name => new Effect { Name = $"{name}", Value = true }), new Effect { Name = "b" }]);
        Equal(string.Concat(mob.Effects), "ac");
    }

    public static void APlayerDiesAndLivesAgain()
    {
        (Replica replica, _) = OneMob();
        replica.Apply(1, new Event { Entity = Rig.Big, Subject = Subject.Player, Body = new PlayerJoined { Health = 9 } });
        replica.Play(1, new PlayerDied(), new ProfileChanged { Radius = 5 });
        Entity player = replica.Players.Single();
        Equal((player.State, player.Health, player.Radius), (MobState.Dead, 0, 0));
        replica.Play(2, new Revived { Health = 4 });
        Equal((player.State, player.Health), (MobState.Idle, 4));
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
        byte[] frame = Encoder.ToClient(Rig.BatchOf(1, entered, new Say { Text = "é" }))[4..];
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

    private static (Replica Replica, Entity Mob) OneMob()
    {
        var replica = new Replica(new Callbacks()) { TickRate = 10 };
        replica.Play(0, new Spawned { TurnRate = 90 });
        return (replica, replica.Entities[Rig.Big]);
    }

    private static void Play(this Replica replica, uint tick, params IEventBody[] bodies)
    {
        foreach (IEventBody body in bodies)
        {
            replica.Apply(tick, Rig.OfMob(body));
        }
    }
}
