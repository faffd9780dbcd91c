class_name MobmindReplica
extends MobmindReplicaState
## This holds the entities and fixtures in a client's interest, by id. A signal comes after its
## event has been applied.

## The entity is null for an event of the world, such as a door's.
signal event_received(entity: MobmindEntity, event: MobmindMessage)
signal entity_added(entity: MobmindEntity)
## This comes for whatever cause: the entity despawned or left the interest, or a snapshot began.
signal entity_removed(entity: MobmindEntity)

var entities: Dictionary[int, MobmindEntity] = {}
var tick_rate := 20


func reset() -> void:
	for id: int in entities.keys():
		_remove(id)
	_clear_fixtures()


## This passes over events of unknown kinds, and those of entities that it does not hold.
func apply(tick: int, event: MobmindEvent) -> void:
	if event.body == null:
		return
	var entity: MobmindEntity = entities.get(event.entity)
	if event.kind in ADDS_ENTITY:
		entity = _add(tick, event)
	elif event.entity == 0:
		_apply_to_fixtures(event.body)
	elif entity == null:
		return
	else:
		_apply_to(entity, event, tick)
		entity.event_received.emit(event.body)
		if event.kind in REMOVES_ENTITY:
			_remove(entity.id)
	event_received.emit(entity, event.body)


func _add(tick: int, event: MobmindEvent) -> MobmindEntity:
	_remove(event.entity)
	var entity := MobmindEntity.new()
	entity.id = event.entity
	entity.is_player = event.subject == Mobmind.Subject.PLAYER
	entity.tick_rate = tick_rate
	_apply_to(entity, event, tick)
	entities[entity.id] = entity
	entity_added.emit(entity)
	return entity


func _remove(id: int) -> void:
	var entity: MobmindEntity = entities.get(id)
	if entities.erase(id):
		entity_removed.emit(entity)
