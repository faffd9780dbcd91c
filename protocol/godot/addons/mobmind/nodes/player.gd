class_name MobmindPlayer
extends Node3D
## This reports a player to the world, once a tick while it moves. Put it at the feet of your
## character. The client must be a host.

signal damaged(amount: float, source: int)
signal died(killer: int)
signal revived
## The server never moves a player itself, so these two are for your character to carry out.
signal knocked_back(velocity: Vector3, seconds: float)
signal teleported(to: Vector3)
## This comes for every event of its own, after any of the signals above.
signal event_received(event: MobmindMessage)

# Chosen ids keep clear of the small ones in world files.
const _FIRST_CHOSEN_ID := 1_000_000

## Without one, it takes the first client of the tree.
@export var client: MobmindClient
## With 0, it chooses one at random.
@export var id := 0
## This is its health when it joins. With 0 it is still hit, and never dies.
@export var health := 100.0
## A crouching player makes less noise.
@export var crouching := false
## Godot's cameras and controllers face -Z, and its models +Z.
@export var faces_minus_z := true

## This is the server's view of it. It is null until the server has added the player.
var entity: MobmindEntity:
	get:
		return client.replica.entities.get(id) if client else null

var _reported: MobmindSetPlayer
var _last_position := Vector3.ZERO
var _velocity := Vector3.ZERO
var _has_warned := false


func _ready() -> void:
	client = client if client else MobmindClient.of(self)
	if client == null or client.role != Mobmind.Role.HOST:
		return push_error("%s needs a MobmindClient whose role is Host" % name)
	id = id if id != 0 else _FIRST_CHOSEN_ID + randi()
	_last_position = global_position
	client.own_players.append(id)
	client.connected.connect(_join)
	client.ticked.connect(_report.unbind(1))
	client.replica.entity_added.connect(_adopt)
	if entity:
		_adopt(entity)
	if client.is_open():
		_report()


func _exit_tree() -> void:
	if _reported and is_instance_valid(client):
		client.send(MobmindRemove.new(id))
	_reported = null


func _physics_process(delta: float) -> void:
	_velocity = (global_position - _last_position) / delta
	_last_position = global_position


func _join(welcome: MobmindWelcome) -> void:
	if not welcome.host_known:
		_reported = null
	_report()


func _report() -> void:
	if not is_inside_tree():
		return
	var forward := -global_basis.z if faces_minus_z else global_basis.z
	var update := MobmindSetPlayer.new(id, global_position, rad_to_deg(atan2(forward.x, forward.z)))
	var body := get_parent() as CharacterBody3D
	update.velocity = body.get_real_velocity() if body else _velocity
	update.stance = Mobmind.Stance.CROUCHING if crouching else Mobmind.Stance.STANDING
	if _reported == null and health > 0:
		update.health = health
	elif _reported and _state_of(update) == _state_of(_reported):
		return
	_reported = update
	var receipt := await client.send(update).wait()
	var is_refused := receipt.status == MobmindReceipt.Status.REFUSED
	if is_refused and receipt.refusal != Mobmind.Refusal.DEAD and not _has_warned:
		_has_warned = true
		push_warning("Mobmind refused %s: %s" % [name, receipt.message])


static func _state_of(update: MobmindSetPlayer) -> Array:
	return [update.at, update.yaw, update.velocity, update.stance]


func _adopt(added: MobmindEntity) -> void:
	if added.id == id:
		added.event_received.connect(_take)


func _take(event: MobmindMessage) -> void:
	if event is MobmindDamaged:
		damaged.emit(event.amount, event.source)
	elif event is MobmindPlayerDied:
		died.emit(event.killer)
	elif event is MobmindRevived:
		revived.emit()
	elif event is MobmindKnockedBack:
		knocked_back.emit(event.direction * event.speed, event.distance / event.speed)
	elif event is MobmindTeleported:
		teleported.emit(event.to)
	event_received.emit(event)
