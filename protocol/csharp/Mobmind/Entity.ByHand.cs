using System.Linq;
using System.Numerics;

namespace Mobmind;

// These are the rules for the events that events.fbs marks `by_hand`. docs/protocol.md gives them.
public sealed partial class Entity
{
    private void Place(uint tick, Vector3 at, float yaw) =>
        (At, Motion, _turn) = (at, IsTravelling ? null : Motion, (yaw, yaw, tick));

    private void ByHand(uint tick, Placed body)
    {
        RememberPose(tick);
        Place(tick, body.At, body.Yaw);
    }

    private void ByHand(uint tick, Spawned body) => Place(tick, body.At, body.Yaw);

    private void ByHand(uint tick, PlayerJoined body) => Place(tick, body.At, body.Yaw);

    private void ByHand(uint tick, PlayerMoved body)
    {
        RememberPose(tick);
        Place(tick, body.At, body.Yaw);
    }

    private void ByHand(uint tick, Turned body)
    {
        RememberPose(tick);
        _turn = (body.From, body.Yaw, tick);
    }

    private void ByHand(uint tick, Entered body) =>
        (At, Motion, MotionStart, _turn) = (body.At, body.Motion, body.MotionStart, (body.Yaw, body.TurningTo, tick));

    private void ByHand(uint tick, MoveTarget body)
    {
        RememberPose(tick);
        if (!body.Advisory)
        {
            (At, _turn) = (body.At, (body.Yaw, body.Strafing && !IsSteering ? _turn.To : body.Yaw, tick));
        }
        (Motion, MotionStart) = (body.Points.Count > 0 ? body : null, tick);
    }

    private void ByHand(uint tick, Arrived body)
    {
        RememberPose(tick);
        _turn = IsSteering ? (YawAt(tick), YawAt(tick), tick) : _turn;
        (At, Motion) = (Motion is { Advisory: true } ? At : body.At, null);
    }

    private void ByHand(uint _, Effect body) =>
        Effects = (body.Value ? Effects.Union(new[] { body.Name }) : Effects.Except(new[] { body.Name })).ToArray();
}
