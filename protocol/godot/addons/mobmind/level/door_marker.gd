@tool
class_name MobmindDoorMarker
extends MobmindMarker
## This is a door. Bodies below it are left out of the level. In the game it follows the server.

signal open_changed(open: bool)

## This is unique among the doors.
@export_range(1, 1000, 1, "or_greater") var id := 1
@export var size := Vector3(2, 3, 0.4):
	set(value):
		size = value
		outline(size, Color.ORANGE)
@export var open := false
## While it is open, its children are hidden and do not collide. Turn it off to animate them.
@export var hides_when_open := true


func _ready() -> void:
	outline(size, Color.ORANGE)
	var client := MobmindClient.of(self)
	if client and not Engine.is_editor_hint():
		client.replica.event_received.connect(_take)
		_take(null, client.replica.doors.get(id))


func to_toml() -> String:
	var box := bounds_of(size)
	var keys := {"id": id, "min": box.position, "max": box.end, "open": open}
	return MobmindToml.table("[[doors]]", keys, extra_keys)


func _take(_entity: MobmindEntity, event: MobmindMessage) -> void:
	if event is not MobmindDoor or event.id != id:
		return
	if hides_when_open:
		visible = not event.open
		process_mode = PROCESS_MODE_DISABLED if event.open else PROCESS_MODE_INHERIT
	if open != event.open:
		open = event.open
		open_changed.emit(open)
