using System;
using System.Numerics;

namespace Mobmind;

/// <summary>This is a mob or a player, which its replica keeps up to date.</summary>
public sealed partial class Entity
{
    // A leg with less ground than this under it has no direction to face.
    private const float ShortestLeg = 0.0001f;

    private readonly uint _tickRate;
    private (float From, float To, uint Start) _turn;

    internal Entity(ulong id, bool isPlayer, uint tickRate)
    {
        Id = id;
        IsPlayer = isPlayer;
        _tickRate = tickRate;
    }

    public event Action<Entity, TargetChanged>? TargetChanged;

    public event Action<Entity, TargetFound>? TargetFound;

    public event Action<Entity, TargetLost>? TargetLost;

    public ulong Id { get; }

    public bool IsPlayer { get; }

    /// <summary>This is for the game's own use, such as the object that draws it.</summary>
    public object? Tag { get; set; }

    /// <summary>It stands here when it is not travelling. Draw it at <see cref="PositionAt"/>.</summary>
    public Vector3 At { get; private set; }

    /// <summary>This is the move target in force.</summary>
    public MoveTarget? Motion { get; private set; }

    public uint MotionStart { get; private set; }

    public bool IsTravelling => Motion is { Advisory: false };

    /// <summary>Its facing follows its path.</summary>
    public bool IsSteering => Motion is { Advisory: false, Strafing: false };

    /// <summary>The tick may have a fraction; <see cref="Session.Now"/> gives the one to draw.</summary>
    public Vector3 PositionAt(double tick)
    {
        if (Motion is not { Advisory: false } motion)
        {
            return At;
        }
        float left = motion.Speed * SecondsBetween(MotionStart, tick);
        Vector3 here = motion.At;
        for (int i = 0; i < motion.Points.Count; i++)
        {
            float leg = Vector3.Distance(here, motion.Points[i]);
            if (left < leg)
            {
                return Vector3.Lerp(here, motion.Points[i], left / leg);
            }
            left -= leg;
            here = motion.Points[i];
        }
        return here;
    }

    public float YawAt(double tick)
    {
        if (Motion is not { } motion || !IsSteering)
        {
            return Turn(_turn.From, _turn.To, SecondsBetween(_turn.Start, tick));
        }
        float left = SecondsBetween(MotionStart, tick);
        (float yaw, Vector3 here) = (motion.Yaw, motion.At);
        for (int i = 0; i < motion.Points.Count; i++)
        {
            Vector3 leg = motion.Points[i] - here;
            bool isEndless = i == motion.Points.Count - 1 || motion.Speed == 0;
            float spent = isEndless ? left : Math.Min(left, leg.Length() / motion.Speed);
            if (new Vector2(leg.X, leg.Z).Length() > ShortestLeg)
            {
                yaw = Turn(yaw, Axes.YawOf(leg), spent);
            }
            left -= spent;
            here = motion.Points[i];
        }
        return yaw;
    }

    internal void Announce(IEventBody body, Callbacks callbacks) =>
        callbacks.CallTarget(this, body, TargetChanged, TargetFound, TargetLost);

    private float SecondsBetween(uint start, double tick) => (float)(Math.Max(0, tick - start) / _tickRate);

    private float Turn(float from, float to, float seconds)
    {
        float delta = 180 - Axes.WrapYaw(180 - (to - from));
        float most = TurnRate * seconds;
        return Axes.WrapYaw(from + Math.Max(-most, Math.Min(most, delta)));
    }
}
