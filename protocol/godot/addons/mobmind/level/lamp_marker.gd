@tool
class_name MobmindLampMarker
extends MobmindMarker
## This is a light by which mobs see. In the game, the lights below it follow the server.

signal switched(on: bool)

## This is unique among the lamps.
@export_range(1, 1000, 1, "or_greater") var id := 1
@export_range(0, 1000, 0.1, "suffix:m") var radius := 8.0
@export_range(0, 100, 0.1) var intensity := 1.0
@export var on := true


func _ready() -> void:
	var client := MobmindClient.of(self)
	if client and not Engine.is_editor_hint():
		client.replica.event_received.connect(_take)
		_take(null, client.replica.lamps.get(id))


func to_toml() -> String:
	var keys := {
		"id": id, "at": global_position, "radius": radius, "intensity": intensity, "on": on
	}
	return MobmindToml.table("[[lamps]]", keys, extra_keys)


func _take(_entity: MobmindEntity, event: MobmindMessage) -> void:
	if event is not MobmindLamp or event.id != id:
		return
	for light: Light3D in find_children("*", "Light3D", true, false):
		light.visible = event.on
	if on != event.on:
		on = event.on
		switched.emit(on)
