@tool
class_name MobmindSpawnerMarker
extends MobmindMarker
## This keeps a number of mobs alive on the ground around it.

@export var archetype := "grunt"
@export_range(0, 1000, 1, "or_greater") var count := 3
@export_range(0, 1000, 0.1, "suffix:m") var radius := 5.0:
	set(value):
		radius = value
		gizmo_extents = value
## With 0, the dead are not replaced.
@export_range(0, 86400, 0.1, "suffix:s") var respawn := 30.0
@export var route: MobmindRouteMarker


func to_toml() -> String:
	var keys := {
		"archetype": archetype,
		"count": count,
		"at": global_position,
		"radius": radius,
		"respawn": respawn,
	}
	if route:
		keys["route"] = route.key()
	return MobmindToml.table("[[spawners]]", keys, extra_keys)
