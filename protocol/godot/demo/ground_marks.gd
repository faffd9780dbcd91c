extends MeshInstance3D
## This draws what the guards see, the warnings of attacks, zones and projectiles.

const _SIGHT := Color(1, 0.9, 0.5, 0.14)
const _WARNING := Color(1, 0.1, 0.1, 0.3)
const _FIRE := Color(1, 0.45, 0.05, 0.6)
const _SPARK := Color(1, 0.85, 0.3)
const _HEIGHT := Vector3(0, 0.05, 0)
const _EYES := Vector3(0, 1.6, 0)
const _DEGREES_APART := 4.0
const _WALLS := 1


class Warning:
	var attacker: MobmindEntity
	var attack: MobmindAttack
	var start: int


@export var client: MobmindClient

## These are the attacks that are winding up, by id.
var warnings: Dictionary[int, Warning] = {}

var _corners := PackedVector3Array()
var _colours := PackedColorArray()


func _ready() -> void:
	mesh = ArrayMesh.new()
	client.replica.event_received.connect(_take)


func _process(_delta: float) -> void:
	_corners.clear()
	_colours.clear()
	for mob: MobmindEntity in client.replica.entities.values():
		# A fighter's cone would look like a warning.
		if mob.archetype == "guard" and mob.state != Mobmind.MobState.DEAD and mob.target == 0:
			var yaw := mob.yaw_at(client.drawn_tick) + mob.sweep_at(client.drawn_tick)
			_add_fan(_place_of(mob), yaw, mob.sight_angle, mob.sight_radius, _SIGHT)
	for zone: MobmindZone in client.replica.zones.values():
		_add_area(zone, zone.at, zone.at, 1, _FIRE)
	for id: int in warnings.keys():
		_add_warning(warnings[id])
	for shot: MobmindProjectile in client.replica.projectiles.values():
		var at := shot.at.move_toward(shot.to, shot.speed * _seconds_since(shot.start))
		_add_fan(at, 0, 360, 0.25, _SPARK)
	mesh.clear_surfaces()
	if _corners:
		var arrays := []
		arrays.resize(Mesh.ARRAY_MAX)
		arrays[Mesh.ARRAY_VERTEX] = _corners
		arrays[Mesh.ARRAY_COLOR] = _colours
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)


func _take(entity: MobmindEntity, event: MobmindMessage) -> void:
	if event is MobmindAttack and (event.radius or event.angle or event.width):
		var warning := Warning.new()
		warning.attacker = entity
		warning.attack = event
		warning.start = client.tick
		warnings[event.attack_id] = warning
	elif event is MobmindInterrupted:
		warnings.erase(event.attack_id)


func _place_of(entity: MobmindEntity) -> Vector3:
	return entity.position_at(client.drawn_tick)


func _seconds_since(tick: int) -> float:
	return maxf(0, client.drawn_tick - tick) / client.replica.tick_rate


## The area fills up, and is full as the attack lands.
func _add_warning(warning: Warning) -> void:
	var attack := warning.attack
	var seconds := _seconds_since(warning.start)
	if seconds >= attack.windup or warning.attacker.state == Mobmind.MobState.DEAD:
		warnings.erase(attack.attack_id)
		return
	var victim: MobmindEntity = client.replica.entities.get(attack.target)
	var aim := _place_of(victim) if victim and attack.aim == Mobmind.Aim.TARGET else attack.at
	for share: float in [1.0, seconds / attack.windup]:
		_add_area(attack, _place_of(warning.attacker), aim, share, _WARNING)


## The shape is an attack or a zone, which describe their areas alike.
func _add_area(
	shape: MobmindMessage, from: Vector3, aim: Vector3, share: float, colour: Color
) -> void:
	if shape.angle > 0:
		_add_fan(from, shape.yaw, shape.angle, shape.range * share, colour)
	elif shape.width > 0:
		var side: Vector3 = _heading(shape.yaw + 90) * shape.width / 2
		var end := _reach(from, shape.yaw, shape.range * share)
		_add_triangle(from - side, from + side, end + side, colour)
		_add_triangle(from - side, end + side, end - side, colour)
	else:
		_add_fan(aim, 0, 360, shape.radius * share, colour)


func _add_fan(from: Vector3, yaw: float, angle: float, radius: float, colour: Color) -> void:
	var slices := ceili(angle / _DEGREES_APART)
	var before := _reach(from, yaw - angle / 2, radius)
	for slice in slices:
		var next := _reach(from, yaw - angle / 2 + angle * (slice + 1) / slices, radius)
		_add_triangle(from, before, next, colour)
		before = next


func _add_triangle(a: Vector3, b: Vector3, c: Vector3, colour: Color) -> void:
	_corners.append_array([a + _HEIGHT, b + _HEIGHT, c + _HEIGHT])
	_colours.append_array([colour, colour, colour])


func _heading(yaw: float) -> Vector3:
	return Vector3.BACK.rotated(Vector3.UP, deg_to_rad(yaw))


## Walls stop sight and blows alike.
func _reach(from: Vector3, yaw: float, metres: float) -> Vector3:
	var to := from + _heading(yaw) * metres
	var ray := PhysicsRayQueryParameters3D.create(from + _EYES, to + _EYES, _WALLS)
	var hit := get_world_3d().direct_space_state.intersect_ray(ray)
	return hit.position - _EYES if hit else to
