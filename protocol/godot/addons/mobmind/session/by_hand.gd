class_name MobmindByHand
extends RefCounted
## These are the rules for the events that events.fbs marks by_hand. docs/protocol.md gives them.


static func placed(entity: MobmindEntity, body: MobmindPlaced, tick: int) -> void:
	entity.remember_pose(tick)
	_place(entity, body.at, body.yaw, tick)


static func spawned(mob: MobmindEntity, body: MobmindSpawned, tick: int) -> void:
	_place(mob, body.at, body.yaw, tick)


static func player_joined(player: MobmindEntity, body: MobmindPlayerJoined, tick: int) -> void:
	_place(player, body.at, body.yaw, tick)


static func player_moved(player: MobmindEntity, body: MobmindPlayerMoved, tick: int) -> void:
	player.remember_pose(tick)
	_place(player, body.at, body.yaw, tick)


static func entered(entity: MobmindEntity, body: MobmindEntered, tick: int) -> void:
	entity.at = body.at
	entity.motion = body.motion
	entity.motion_start = body.motion_start
	_turn(entity, tick, body.yaw, body.turning_to)


static func move_target(mob: MobmindEntity, body: MobmindMoveTarget, tick: int) -> void:
	mob.remember_pose(tick)
	if not body.advisory:
		var keeps_turning := body.strafing and not mob.is_steering()
		_turn(mob, tick, body.yaw, mob.turn_to if keeps_turning else body.yaw)
		mob.at = body.at
	mob.motion = null if body.points.is_empty() else body
	mob.motion_start = tick


static func arrived(mob: MobmindEntity, body: MobmindArrived, tick: int) -> void:
	mob.remember_pose(tick)
	if mob.is_steering():
		_turn(mob, tick, mob.yaw_at(tick), mob.yaw_at(tick))
	if mob.motion == null or not mob.motion.advisory:
		mob.at = body.at
	mob.motion = null


static func turned(mob: MobmindEntity, body: MobmindTurned, tick: int) -> void:
	mob.remember_pose(tick)
	_turn(mob, tick, body.from, body.yaw)


static func effect(entity: MobmindEntity, body: MobmindEffect, _tick: int) -> void:
	if not body.value:
		entity.effects.erase(body.effect)
	elif body.effect not in entity.effects:
		entity.effects.append(body.effect)


static func _place(entity: MobmindEntity, at: Vector3, yaw: float, tick: int) -> void:
	entity.at = at
	_turn(entity, tick, yaw, yaw)
	if entity.is_travelling():
		entity.motion = null


static func _turn(entity: MobmindEntity, tick: int, start: float, goal: float) -> void:
	entity.turn_from = start
	entity.turn_to = goal
	entity.turn_start = tick
