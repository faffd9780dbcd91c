class_name MobmindPose
extends SkeletonModifier3D
## This adds a mob's gaze and its flinches to whatever its animation has set, on bones or on nodes.

const _GAZE_EASE_SECONDS := 0.12
const _FLINCH_SECONDS := 0.35
# These are the degrees that a limb swings for the lightest blow, and for one of full health.
const _LEAST_FLINCH := 15.0
const _MOST_FLINCH := 60.0


class Flinch:
	var axis: Vector3
	var radians: float
	var age := 0.0


var _mob: MobmindMob
# These hold the head's yaw, the torso's yaw and the pitch, in radians.
var _gaze := Vector3.ZERO
var _wanted_gaze := Vector3.ZERO
var _flinches: Dictionary[String, Flinch] = {}
# For each node, these are its rotation without this pose, and as this pose last left it.
var _animated: Dictionary[Node3D, Quaternion] = {}
var _posed: Dictionary[Node3D, Quaternion] = {}
var _nodes: Dictionary[String, Node3D] = {}


func attach(mob: MobmindMob) -> void:
	_mob = mob
	(mob.skeleton as Node3D if mob.skeleton else mob).add_child(self)


func look(event: MobmindLookAt) -> void:
	_wanted_gaze = Vector3(event.head, event.torso, event.pitch) * deg_to_rad(1)


func strike(part: String, hit: MobmindHit) -> void:
	var flinch := Flinch.new()
	var axis := Vector3.UP.cross(_mob.global_basis.inverse() * hit.direction)
	flinch.axis = Vector3.RIGHT if axis.is_zero_approx() else axis.normalized()
	flinch.radians = deg_to_rad(lerpf(_LEAST_FLINCH, _MOST_FLINCH, minf(1, hit.strength)))
	var exists := _mob.skeleton.find_bone(part) >= 0 if _mob.skeleton else _node_of(part) != null
	_flinches[part if exists else _mob.torso] = flinch


## The head follows the sweep, in radians, while it has nobody to look at.
func advance(delta: float, sweep: float) -> void:
	var wanted := _wanted_gaze if _wanted_gaze else Vector3(sweep, 0, 0)
	var is_at_rest := _flinches.is_empty() and _gaze.is_zero_approx() and not wanted
	if is_at_rest and _posed.is_empty():
		return
	_gaze = _gaze.lerp(wanted, 1 - exp(-delta / _GAZE_EASE_SECONDS))
	for part: String in _flinches.keys():
		_flinches[part].age += delta
		if _flinches[part].age >= _FLINCH_SECONDS:
			_flinches.erase(part)
	if _mob.skeleton == null:
		_turn_nodes({} if is_at_rest else _turns())


func _process_modification() -> void:
	var skeleton := _mob.skeleton
	var to_mob := (_mob.global_basis.inverse() * skeleton.global_basis).get_rotation_quaternion()
	var turns := _turns()
	for part: String in turns:
		var bone := skeleton.find_bone(part)
		if bone >= 0:
			var pose := skeleton.get_bone_global_pose(bone)
			pose.basis = Basis(to_mob.inverse() * turns[part] * to_mob) * pose.basis
			skeleton.set_bone_global_pose(bone, pose)


## These turn about the mob's own axes, the torso first.
func _turns() -> Dictionary:
	var torso := Quaternion(Vector3.UP, _gaze.y)
	var face := Quaternion(Vector3.UP, _gaze.x + _gaze.y) * Quaternion(Vector3.LEFT, _gaze.z)
	var turns := {_mob.torso: torso, _mob.head: face * torso.inverse()}
	for part in _flinches:
		var flinch := _flinches[part]
		# It swings out quickly, and comes back slowly.
		var swing := sin(PI * sqrt(flinch.age / _FLINCH_SECONDS)) * flinch.radians
		turns[part] = Quaternion(flinch.axis, swing) * turns.get(part, Quaternion.IDENTITY)
	return turns


func _turn_nodes(turns: Dictionary) -> void:
	for node in _posed:
		# Unless an animation has set it since, the last frame's pose is taken off again.
		if node.quaternion.is_equal_approx(_posed[node]):
			node.quaternion = _animated[node]
	_posed.clear()
	for part: String in turns:
		var node := _node_of(part)
		if node:
			var parent := _mob.global_basis.inverse() * node.get_parent_node_3d().global_basis
			var to_mob := parent.get_rotation_quaternion()
			_animated[node] = node.quaternion
			var turn: Quaternion = to_mob.inverse() * turns[part] * to_mob
			node.quaternion = (turn * node.quaternion).normalized()
			_posed[node] = node.quaternion


func _node_of(part: String) -> Node3D:
	if part not in _nodes:
		_nodes[part] = _mob.find_child(part, true, false) as Node3D if part else null
	return _nodes[part]
