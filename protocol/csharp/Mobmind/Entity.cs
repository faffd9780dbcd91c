using System;
using System.Collections.Generic;
using System.Numerics;

namespace Mobmind;

/// <summary>This is a mob or a player, which its replica keeps up to date.</summary>
public sealed partial class Entity
{
    // A leg with less ground than this under it has no direction to face.
    private const float ShortestLeg = 0.0001f;

    private readonly uint _tickRate;
    // This is how it moved and turned before each event of the last second, oldest first.
    private readonly Queue<Pose> _past = new();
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

    /// <summary>
    /// The tick may have a fraction, and lie up to a second back. <see cref="Session.Now"/> gives the one to draw.
    /// </summary>
    public Vector3 PositionAt(double tick)
    {
        Pose pose = PoseAt(tick);
        if (pose.Motion is not { Advisory: false } motion)
        {
            return pose.At;
        }
        float left = motion.Speed * SecondsBetween(pose.MotionStart, tick);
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
        Pose pose = PoseAt(tick);
        if (pose.Motion is not { Advisory: false, Strafing: false } motion)
        {
            return Turn(pose.Turn.From, pose.Turn.To, SecondsBetween(pose.Turn.Start, tick));
        }
        float left = SecondsBetween(pose.MotionStart, tick);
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

    private Pose PoseUntil(uint tick) =>
        new() { Until = tick, At = At, Motion = Motion, MotionStart = MotionStart, Turn = _turn };

    private void RememberPose(uint until)
    {
        while (_past.Count > 0 && until - _past.Peek().Until >= _tickRate)
        {
            _past.Dequeue();
        }
        _past.Enqueue(PoseUntil(until));
    }

    private Pose PoseAt(double tick)
    {
        foreach (Pose pose in _past)
        {
            if (tick < pose.Until)
            {
                return pose;
            }
        }
        return PoseUntil(uint.MaxValue);
    }

    private float SecondsBetween(uint start, double tick) => (float)(Math.Max(0, tick - start) / _tickRate);

    private float Turn(float from, float to, float seconds)
    {
        float delta = 180 - Axes.WrapYaw(180 - (to - from));
        float most = TurnRate * seconds;
        return Axes.WrapYaw(from + Math.Max(-most, Math.Min(most, delta)));
    }

    private struct Pose
    {
        public uint Until;
        public Vector3 At;
        public MoveTarget? Motion;
        public uint MotionStart;
        public (float From, float To, uint Start) Turn;
    }
}
