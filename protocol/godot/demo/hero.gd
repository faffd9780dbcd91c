extends CharacterBody3D
## This is the player's character. Its MobmindPlayer child tells the server where it is.

const _RUN_SPEED := 5.0
const _SNEAK_SPEED := 2.2
const _REACH := 3.0
const _GRAVITY := 20.0

var _push := Vector3.ZERO
var _push_seconds := 0.0

@onready var _player: MobmindPlayer = $Player
@onready var _animations: AnimationPlayer = $Figure/AnimationPlayer
@onready var _start := position


func _ready() -> void:
	# Two windows should not start inside each other.
	position.x += randf_range(-1.5, 1.5)
	_player.knocked_back.connect(_take_push)
	_player.died.connect(_animations.play.bind("death").unbind(1))


func _physics_process(delta: float) -> void:
	var steering := Vector3(_axis(KEY_A, KEY_D), 0, _axis(KEY_W, KEY_S)).normalized()
	if is_dead():
		steering = Vector3.ZERO
	_player.crouching = Input.is_physical_key_pressed(KEY_SHIFT)
	_push_seconds -= delta
	var walk := steering * (_SNEAK_SPEED if _player.crouching else _RUN_SPEED)
	velocity = (_push if _push_seconds > 0 else walk) + Vector3.UP * (velocity.y - _GRAVITY * delta)
	move_and_slide()
	$Figure.scale.y = 0.75 if _player.crouching else 1.0
	if steering:
		rotation.y = lerp_angle(rotation.y, atan2(steering.x, steering.z), 0.25)
	if not is_dead() and _animations.current_animation != "attack":
		_animations.play(("walk" if _player.crouching else "run") if steering else "idle", 0.15)


func _unhandled_key_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	if is_dead() and event.physical_keycode == KEY_R:
		position = _start
		# The server must know the new place first, or the boss would strike again.
		await _player.client.ticked
		_player.client.send(MobmindRevive.new(_player.id))
	elif not is_dead() and event.physical_keycode == KEY_SPACE:
		_strike()
	elif not is_dead() and event.physical_keycode == KEY_E:
		_use_door()


func is_dead() -> bool:
	return _player.entity != null and _player.entity.state == Mobmind.MobState.DEAD


func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))


func _strike() -> void:
	var client := _player.client
	var victim: MobmindEntity
	var nearest := _REACH
	for mob: MobmindEntity in client.replica.entities.values():
		var distance := position.distance_to(mob.position_at(client.now()))
		if not mob.is_player and mob.state != Mobmind.MobState.DEAD and distance < nearest:
			victim = mob
			nearest = distance
	_animations.play("attack")
	if victim:
		client.send(MobmindUseSkill.new(_player.id, "strike", victim.id))


func _use_door() -> void:
	for door: MobmindDoor in _player.client.replica.doors.values():
		if position.distance_to((door.min + door.max) / 2) < _REACH + 1:
			_player.client.send(MobmindSetDoor.new(door.id, not door.open))


func _take_push(push: Vector3, seconds: float) -> void:
	_push = push
	_push_seconds = seconds
