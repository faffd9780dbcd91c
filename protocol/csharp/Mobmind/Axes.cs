using System;
using System.Numerics;

namespace Mobmind;

/// <summary>
/// Mobmind's space is in metres and right-handed, with Y up, like Godot's. A yaw is in degrees:
/// 0 faces +Z and 90 faces +X.
/// </summary>
public static class Axes
{
    private const float DegreesPerRadian = 180 / MathF.PI;

    /// <summary>This brings a yaw into 0 &lt;= yaw &lt; 360.</summary>
    public static float WrapYaw(float yaw)
    {
        float wrapped = yaw - (360 * MathF.Floor(yaw / 360));
        return wrapped is >= 0 and < 360 ? wrapped : 0;
    }

    public static float YawOf(Vector3 direction) => WrapYaw(MathF.Atan2(direction.X, direction.Z) * DegreesPerRadian);

    public static Vector3 DirectionOf(float yaw) =>
        new(MathF.Sin(yaw / DegreesPerRadian), 0, MathF.Cos(yaw / DegreesPerRadian));

    /// <summary>Unity is left-handed with Y up, so X is mirrored.</summary>
    public static Vector3 ToUnity(Vector3 at) => new(-at.X, at.Y, at.Z);

    public static Vector3 FromUnity(Vector3 at) => ToUnity(at);

    /// <summary>This is for <c>transform.eulerAngles.y</c>.</summary>
    public static float YawToUnity(float yaw) => WrapYaw(-yaw);

    public static float YawFromUnity(float yaw) => YawToUnity(yaw);

    /// <summary>Unreal is left-handed with Z up, in centimetres, so Y and Z are swapped.</summary>
    public static Vector3 ToUnreal(Vector3 at) => new Vector3(at.X, at.Z, at.Y) * 100;

    public static Vector3 FromUnreal(Vector3 at) => new Vector3(at.X, at.Z, at.Y) / 100;

    /// <summary>This is for <c>FRotator::Yaw</c>, where 0 faces +X and 90 faces +Y.</summary>
    public static float YawToUnreal(float yaw) => WrapYaw(90 - yaw);

    public static float YawFromUnreal(float yaw) => YawToUnreal(yaw);
}
