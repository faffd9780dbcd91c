@tool
class_name MobmindRouteMarker
extends Path3D
## This is a patrol, whose stops are the points of its curve.

@export_enum("loop", "back_and_forth") var mode := "loop"
## This is the pause at each stop.
@export_range(0, 86400, 0.1, "suffix:s") var wait := 0.0


## This is its name in the world file. It is a path, since scenes may repeat a node's name.
func key() -> String:
	var scene: Node = self
	while scene.owner:
		scene = scene.owner
	return str(scene.get_path_to(self))


func to_toml() -> String:
	var stops: Array[Vector3] = []
	for index in curve.point_count if curve else 0:
		stops.append(to_global(curve.get_point_position(index)))
	var header := "[routes.%s]" % MobmindToml.value_of(key())
	return MobmindToml.table(header, {"mode": mode, "wait": wait, "stops": stops})
