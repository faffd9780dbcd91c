@tool
class_name MobmindMobMarker
extends MobmindMarker
## This places one mob, which faces the node's +Z.

@export var archetype := "grunt"
## With 0, the server chooses.
@export var id := 0
@export var route: MobmindRouteMarker


func to_toml() -> String:
	var keys := {
		"archetype": archetype,
		"at": global_position,
		"yaw": rad_to_deg(atan2(global_basis.z.x, global_basis.z.z)),
	}
	if id != 0:
		keys["id"] = id
	if route:
		keys["route"] = route.key()
	return MobmindToml.table("[[mobs]]", keys, extra_keys)
