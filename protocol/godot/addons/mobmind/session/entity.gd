class_name MobmindEntity
extends MobmindEntityState
## This is a mob or a player as the replica holds it, and where it is at any time.

## This comes after each of its events has been applied.
@warning_ignore("unused_signal")
signal event_received(event: MobmindMessage)

# A leg with less ground than this under it has no direction to face.
const _SHORTEST_LEG := 0.0001


class Pose:
	var until: int
	var at: Vector3
	var motion: MobmindMoveTarget
	var motion_start: int
	var turn_from: float
	var turn_to: float
	var turn_start: int


## It stands here when it is not travelling. Draw it at [method position_at].
var at := Vector3.ZERO
var motion: MobmindMoveTarget
var motion_start := 0
var turn_from := 0.0
var turn_to := 0.0
var turn_start := 0
var tick_rate := 20

# These say how it moved and turned before each event of the last second, oldest first.
var _past: Array[Pose] = []


func is_travelling() -> bool:
	return motion != null and not motion.advisory


## Its facing follows its path.
func is_steering() -> bool:
	return is_travelling() and not motion.strafing


## The tick may have a fraction, and lie up to a second back. [method MobmindClient.now] gives the
## one to draw.
func position_at(tick: float) -> Vector3:
	var pose: Variant = _pose_at(tick)
	var path: MobmindMoveTarget = pose.motion
	if path == null or path.advisory:
		return pose.at
	var left := path.speed * _seconds(pose.motion_start, tick)
	var here := path.at
	for corner in path.points:
		var leg := here.distance_to(corner)
		if left < leg:
			return here.lerp(corner, left / leg)
		left -= leg
		here = corner
	return here


## This is in degrees, where 0 faces +Z and 90 faces +X.
func yaw_at(tick: float) -> float:
	var pose: Variant = _pose_at(tick)
	var path: MobmindMoveTarget = pose.motion
	if path == null or path.advisory or path.strafing:
		return _turn(pose.turn_from, pose.turn_to, _seconds(pose.turn_start, tick))
	var left := _seconds(pose.motion_start, tick)
	var yaw := path.yaw
	var here := path.at
	for index in path.points.size():
		var leg := path.points[index] - here
		var is_endless := index == path.points.size() - 1 or path.speed == 0
		var spent := left if is_endless else minf(left, leg.length() / path.speed)
		if Vector2(leg.x, leg.z).length() > _SHORTEST_LEG:
			yaw = _turn(yaw, rad_to_deg(atan2(leg.x, leg.z)), spent)
		left -= spent
		here = path.points[index]
	return yaw


## This is how many degrees its gaze has swung from its yaw. No event tells of a sweep, which is a
## function of time.
func sweep_at(tick: float) -> float:
	var is_busy := (target != 0 or state == Mobmind.MobState.SEARCH) and turn_rate > 0
	if is_busy or sweep_period <= 0 or state == Mobmind.MobState.DEAD:
		return 0.0
	var turns := tick / (sweep_period * tick_rate) + 0.25
	return (1 - 4 * absf(fposmod(turns, 1) - 0.5)) * sweep_angle / 2


## The replica calls this before an event of that tick changes how it moves or turns.
func remember_pose(until: int) -> void:
	while _past and until - _past[0].until >= tick_rate:
		_past.pop_front()
	var pose := Pose.new()
	pose.until = until
	pose.at = at
	pose.motion = motion
	pose.motion_start = motion_start
	pose.turn_from = turn_from
	pose.turn_to = turn_to
	pose.turn_start = turn_start
	_past.append(pose)


## This gives a past pose, or else the entity itself, which has the same fields.
func _pose_at(tick: float) -> RefCounted:
	if _past and tick < _past[-1].until:
		for pose in _past:
			if tick < pose.until:
				return pose
	return self


func _seconds(start: int, tick: float) -> float:
	return maxf(0.0, tick - start) / tick_rate


func _turn(start: float, goal: float, seconds: float) -> float:
	var most := turn_rate * seconds
	var shorter_way := 180.0 - fposmod(180.0 - (goal - start), 360.0)
	return fposmod(start + clampf(shorter_way, -most, most), 360.0)
