class_name MobmindMob
extends Node3D
## This shows one mob, or another game's player. It follows the trajectory, plays the clips, looks
## where the mob looks and flinches where it is hit. Its model faces +Z.

signal target_found(target: int, reason: Mobmind.Reason)
signal target_changed(target: int, previous: int, reason: Mobmind.Reason)
signal target_lost(target: int, reason: Mobmind.Reason)
signal state_changed(state: Mobmind.MobState)
signal mode_changed(mode: String)
signal attack_started(attack: MobmindAttack)
signal damaged(amount: float, source: int)
signal died(killer: int)
signal said(text: String)
## This comes for every event of its own, after any of the signals above.
signal event_received(event: MobmindMessage)

# A player jumps from one report to the next, so it is drawn a little behind.
const _PLAYER_EASE_SECONDS := 0.06
const _TELEPORT_METRES := 5.0

## This plays the clips that it has. Without one, the first below this node is taken.
@export var animation_player: AnimationPlayer
@export var blend_seconds := 0.15
## With a skeleton, the names below are of its bones. Otherwise they are of nodes below this one.
@export var skeleton: Skeleton3D
@export var head := "head"
@export var torso := "torso"
## This gives the part for each of the archetype's limbs. Others go by their own name, or else
## move the torso.
@export var limbs: Dictionary[String, String] = {}
## It is invisible while the server says that it is hidden, as in an ambush.
@export var obeys_hidden := true

## The spawner sets these two before the node enters the tree.
var client: MobmindClient
var entity: MobmindEntity

var _pose: MobmindPose


func _init() -> void:
	# The pose is added to what the animation has set in this frame.
	process_priority = 1


func _notification(what: int) -> void:
	# Unlike _ready and _process, this also runs when a game's script overrides it.
	if entity == null:
		return
	if what == NOTIFICATION_READY:
		_start()
	elif what == NOTIFICATION_PROCESS:
		_follow(get_process_delta_time())


func _start() -> void:
	if animation_player == null:
		var found := find_children("*", "AnimationPlayer", true, false)
		animation_player = found.front() if found else null
	_pose = MobmindPose.new()
	_pose.attach(self)
	entity.event_received.connect(_take)
	set_process(true)
	_follow(INF)
	_hide_if_hidden()
	_play(entity.clip)
	if entity.state == Mobmind.MobState.DEAD and animation_player and animation_player.is_playing():
		animation_player.advance(animation_player.current_animation_length)


func _follow(delta: float) -> void:
	var at := entity.position_at(client.drawn_tick)
	var yaw := deg_to_rad(entity.yaw_at(client.drawn_tick))
	if entity.is_player and global_position.distance_to(at) < _TELEPORT_METRES:
		var share := 1 - exp(-delta / _PLAYER_EASE_SECONDS)
		at = global_position.lerp(at, share)
		yaw = lerp_angle(global_rotation.y, yaw, share)
	global_position = at
	global_rotation = Vector3(0, yaw, 0)
	_pose.advance(delta, deg_to_rad(entity.sweep_at(client.drawn_tick)))


func _hide_if_hidden() -> void:
	if obeys_hidden:
		visible = not entity.hidden


func _play(clip: String) -> void:
	if animation_player and animation_player.has_animation(clip):
		animation_player.play(clip, blend_seconds)


func _take(event: MobmindMessage) -> void:
	if event is MobmindAnimation:
		_play(event.clip)
	elif event is MobmindLookAt:
		_pose.look(event)
	elif event is MobmindHit:
		_pose.strike(limbs.get(event.limb, event.limb), event)
	elif event is MobmindTargetFound:
		target_found.emit(event.target, event.reason)
	elif event is MobmindTargetChanged:
		target_changed.emit(event.target, event.previous, event.reason)
	elif event is MobmindTargetLost:
		target_lost.emit(event.target, event.reason)
	elif event is MobmindStateChanged:
		state_changed.emit(event.state)
	elif event is MobmindModeChanged:
		mode_changed.emit(event.mode)
	elif event is MobmindProfileChanged:
		_hide_if_hidden()
	elif event is MobmindAttack:
		attack_started.emit(event)
	elif event is MobmindDamaged:
		damaged.emit(event.amount, event.source)
	elif event is MobmindDied or event is MobmindPlayerDied:
		died.emit(event.killer)
	elif event is MobmindSay:
		said.emit(event.text)
	event_received.emit(event)
