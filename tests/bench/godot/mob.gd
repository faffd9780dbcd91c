extends Node3D
## This is a mob as Godot's manual would have it, made as cheap as that allows: it has no physics
## body and no avoidance, and a guard at its post only looks.

enum State { GUARD, PATROL, CHASE, RETURN }

const _SIGHT := 15.0
const _HALF_CONE_COSINE := 0.7071
const _LOOK_SECONDS := 0.2
const _MEMORY_SECONDS := 2.0
const _LEASH := 20.0
const _REACH := 1.5
const _EYES := Vector3(0, 1.6, 0)

var state := State.GUARD
var has_moved := false

var _home: Vector3
var _stops: PackedVector3Array
var _stop := 0
var _players: Array[Node3D]
var _unseen_seconds := 0.0
var _agent := NavigationAgent3D.new()
var _ray := PhysicsRayQueryParameters3D.new()


func _init(at: Vector3, yaw: float, stops: PackedVector3Array, players: Array[Node3D]) -> void:
	position = at
	rotation.y = deg_to_rad(yaw)
	_home = at
	_stops = stops
	_players = players


func _ready() -> void:
	add_child(_agent)
	var timer := Timer.new()
	timer.process_callback = Timer.TIMER_PROCESS_PHYSICS
	timer.timeout.connect(_look)
	add_child(timer)
	# The first waits differ, which spreads the looks over the ticks.
	timer.start(randf_range(0.01, _LOOK_SECONDS))
	timer.wait_time = _LOOK_SECONDS
	_resume_routine()


func _physics_process(delta: float) -> void:
	if _agent.is_navigation_finished():
		if state != State.CHASE:
			_resume_routine()
		return
	var ahead := _agent.get_next_path_position() - position
	ahead.y = 0
	if ahead:
		position += ahead.limit_length((3.5 if state == State.CHASE else 1.5) * delta)
		rotation.y = atan2(ahead.x, ahead.z)
		has_moved = true


func _look() -> void:
	var seen := _nearest_visible()
	if state == State.CHASE:
		_unseen_seconds = 0.0 if seen else _unseen_seconds + _LOOK_SECONDS
		if _unseen_seconds > _MEMORY_SECONDS or position.distance_to(_home) > _LEASH:
			return _go(State.RETURN, _home)
	if seen == null or position.distance_to(_home) > _LEASH:
		return
	# A new goal costs a new path, so a small step of the player is not followed.
	if state != State.CHASE or seen.position.distance_to(_agent.target_position) > _REACH:
		_unseen_seconds = 0
		_go(State.CHASE, seen.position)


func _nearest_visible() -> Node3D:
	var nearest: Node3D
	var most := _SIGHT
	for player in _players:
		var offset := player.position - position
		var distance := offset.length()
		if distance < most and offset.dot(basis.z) >= distance * _HALF_CONE_COSINE:
			_ray.from = position + _EYES
			_ray.to = player.position + _EYES
			if get_world_3d().direct_space_state.intersect_ray(_ray).is_empty():
				nearest = player
				most = distance
	return nearest


func _resume_routine() -> void:
	if _stops.is_empty():
		state = State.GUARD
		set_physics_process(false)
	else:
		_stop = (_stop + 1) % _stops.size()
		_go(State.PATROL, _stops[_stop])


func _go(new_state: State, goal: Vector3) -> void:
	state = new_state
	_agent.target_position = goal
	set_physics_process(true)
