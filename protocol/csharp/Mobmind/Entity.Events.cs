using System.Linq;

namespace Mobmind;

// What each event does to its entity. docs/protocol.md gives the rules.
public sealed partial class Entity
{
    internal void Apply(uint tick, IEventBody body)
    {
        Begin(tick, body);
        ChangePose(tick, body);
        ChangeMind(body);
        ChangeBody(body);
    }

    internal void Announce(IEventBody body, Callbacks callbacks)
    {
        switch (body)
        {
            case TargetChanged changed:
                callbacks.Call(TargetChanged, this, changed);
                break;
            case TargetFound found:
                callbacks.Call(TargetFound, this, found);
                break;
            case TargetLost lost:
                callbacks.Call(TargetLost, this, lost);
                break;
        }
    }

    private void Face(uint tick, float yaw) => _turn = (yaw, yaw, tick);

    private void Begin(uint tick, IEventBody body)
    {
        switch (body)
        {
            case Entered e:
                (Archetype, Faction, Type, Clip, At) = (e.Archetype, e.Faction, e.Type, e.Clip, e.At);
                (Health, MaxHealth, Untargetable, Effects) = (e.Health, e.MaxHealth, e.Untargetable, e.Effects);
                (SightRadius, SightAngle, TurnRate, Radius) = (e.SightRadius, e.SightAngle, e.TurnRate, e.Radius);
                (State, Target, Rate, Stance, Velocity) = (e.State, e.Target, e.Rate, e.Stance, e.Velocity);
                (Detected, Aggression, ActionDelay) = (e.Detected, e.Aggression, e.ActionDelay);
                (Motion, MotionStart, _turn) = (e.Motion, e.MotionStart, (e.Yaw, e.TurningTo, tick));
                break;
            case Spawned e:
                (Archetype, Faction, Type, Clip, At) = (e.Archetype, e.Faction, e.Type, e.Clip, e.At);
                (Health, MaxHealth) = (e.Health, e.MaxHealth);
                (SightRadius, SightAngle, TurnRate, Radius) = (e.SightRadius, e.SightAngle, e.TurnRate, e.Radius);
                Face(tick, e.Yaw);
                break;
            case PlayerJoined e:
                (Faction, At, Health, MaxHealth) = (e.Faction, e.At, e.Health, e.MaxHealth);
                Face(tick, e.Yaw);
                break;
        }
    }

    private void ChangePose(uint tick, IEventBody body)
    {
        switch (body)
        {
            case MoveTarget move:
                if (!move.Advisory)
                {
                    _turn = (move.Yaw, move.Strafing && !IsSteering ? _turn.To : move.Yaw, tick);
                    At = move.At;
                }
                (Motion, MotionStart) = (move.Points.Count > 0 ? move : null, tick);
                break;
            case Arrived arrived:
                if (IsSteering)
                {
                    Face(tick, YawAt(tick));
                }
                (At, Motion) = (Motion is { Advisory: true } ? At : arrived.At, null);
                break;
            case Turned turned:
                _turn = (turned.From, turned.Yaw, tick);
                break;
            case Placed placed:
                (At, Motion) = (placed.At, IsTravelling ? null : Motion);
                Face(tick, placed.Yaw);
                break;
            case PlayerMoved moved:
                (At, Velocity, Stance) = (moved.At, moved.Velocity, moved.Stance);
                Face(tick, moved.Yaw);
                break;
        }
    }

    private void ChangeMind(IEventBody body)
    {
        switch (body)
        {
            case TargetChanged changed:
                Target = changed.Target;
                break;
            case TargetFound found:
                Target = found.Target;
                break;
            case Mobmind.TargetLost:
                Target = 0;
                break;
            case StateChanged changed:
                State = changed.State;
                break;
            case RateChanged changed:
                Rate = changed.Rate;
                break;
            case Animation animation:
                Clip = animation.Clip;
                break;
            case Detected signal:
                Detected = signal.Value;
                break;
            case Aggression signal:
                Aggression = signal.Value;
                break;
            case ActionDelay signal:
                ActionDelay = signal.Value;
                break;
        }
    }

    private void ChangeBody(IEventBody body)
    {
        switch (body)
        {
            case Damaged damaged:
                Health = damaged.Health;
                break;
            case Healed healed:
                Health = healed.Health;
                break;
            case HealthSet set:
                (Health, MaxHealth) = (set.Health, set.MaxHealth);
                break;
            case PlayerDied:
                (Health, State) = (0, MobState.Dead);
                break;
            case Revived revived:
                (Health, State) = (revived.Health, IsPlayer ? MobState.Idle : State);
                break;
            case Effect { Value: true } effect when !Effects.Contains(effect.Name):
                Effects = Effects.Append(effect.Name).ToArray();
                break;
            case Effect { Value: false } effect:
                Effects = Effects.Except(new[] { effect.Name }).ToArray();
                break;
            case ProfileChanged e:
                (Faction, Untargetable) = (e.Faction, e.Untargetable);
                if (!IsPlayer)
                {
                    (Type, SightRadius, SightAngle) = (e.Type, e.SightRadius, e.SightAngle);
                    (TurnRate, Radius) = (e.TurnRate, e.Radius);
                }
                break;
        }
    }
}
