@tool
class_name MobmindRegionMarker
extends MobmindMarker
## This is a region, which has the node's name. Give it rules in its extra keys.

@export var size := Vector3(8, 3, 8):
	set(value):
		size = value
		outline(size, Color.CORNFLOWER_BLUE)
## Hostile mobs neither enter a safe region nor target anyone in it.
@export var safe := false
## Above 1, paths go round it where they can.
@export_range(1, 100, 0.1) var cost := 1.0


func _ready() -> void:
	outline(size, Color.CORNFLOWER_BLUE)


func to_toml() -> String:
	var box := bounds_of(size)
	var keys := {"min": box.position, "max": box.end, "safe": safe, "cost": cost}
	return MobmindToml.table("[regions.%s]" % MobmindToml.value_of(str(name)), keys, extra_keys)
