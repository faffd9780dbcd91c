@tool
class_name MobmindLevel
extends Node
## This exports its scene for the server: the static collision shapes as a level, and the markers
## as a world file.

const _RULES_FILE := "rules.toml"
const _RULES_HEADER := "# An export never replaces this file. A running server reloads it.\n"
const _STARTER_ARCHETYPE := "behaviour = \"wander\"\nsight = { radius = 15, angle = 360 }"

@export_tool_button("Export to Mobmind", "Save") var export_button := _export_and_report
## The folder gets NAME.obj, NAME.toml, and rules.toml if it has none.
@export_dir var folder := "res://mobmind"
@export var world_name := "world"
## Static bodies, CSG shapes and grid maps count if they are on one of these layers.
@export_flags_3d_physics var collision_mask := 0xffffffff
## This is the light where no lamp shines.
@export_range(0, 1) var ambient_light := 1.0
## These are more keys for the top of the world file, as TOML.
@export_multiline var extra_keys := ""


## This writes the files, and gives "" or what went wrong.
func export_world() -> String:
	if not world_name.is_valid_filename() or world_name + ".toml" == _RULES_FILE:
		return "World Name must be a file's name, other than \"rules\""
	var geometry := _collision_geometry()
	if not geometry.has_data():
		return "the scene has no static body, CSG shape or grid map that collides on the mask"
	var clash := _repeated_id()
	if clash:
		return clash
	var files := {world_name + ".obj": _obj_text(geometry), world_name + ".toml": _world_text()}
	if not FileAccess.file_exists(folder.path_join(_RULES_FILE)):
		files[_RULES_FILE] = _starter_rules()
		# Godot would otherwise import the level as a mesh, and ship the server's files.
		if not DirAccess.dir_exists_absolute(folder):
			files[".gdignore"] = ""
	DirAccess.make_dir_recursive_absolute(folder)
	for file_name: String in files:
		var path := folder.path_join(file_name)
		var file := FileAccess.open(path, FileAccess.WRITE)
		if file == null or not file.store_string(files[file_name]):
			return "cannot write %s: %s" % [path, error_string(FileAccess.get_open_error())]
	return ""


func _export_and_report() -> void:
	var problem := export_world()
	if problem:
		return push_error("Mobmind exported nothing: " + problem)
	var path := ProjectSettings.globalize_path(folder.path_join(world_name + ".toml"))
	print("Exported. Start the server, or restart it: mobmind serve \"%s\"" % path)


func _scene() -> Node:
	return owner if owner else self


func _markers() -> Array[Node]:
	var is_marker := func(node: Node) -> bool:
		return node is MobmindMarker or node is MobmindRouteMarker
	return _scene().find_children("*", "Node3D", true, false).filter(is_marker)


func _repeated_id() -> String:
	var seen: Dictionary[Array, Node] = {}
	for marker in _markers():
		if marker.get("id"):
			var key := [marker.get_script(), marker.id]
			if key in seen:
				return "%s and %s both have the id %d" % [seen[key].name, marker.name, marker.id]
			seen[key] = marker
	return ""


func _collision_geometry() -> NavigationMeshSourceGeometryData3D:
	# A door's own body would wall its doorway up for good.
	var layers: Dictionary[Node, int] = {}
	for door: Node in _markers().filter(is_instance_of.bind(MobmindDoorMarker)):
		for part: Node in door.find_children("*", "Node3D", true, false):
			if part is StaticBody3D or part is CSGShape3D:
				layers[part] = part.collision_layer
				part.collision_layer = 0
	var settings := NavigationMesh.new()
	settings.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	settings.geometry_collision_mask = collision_mask
	var geometry := NavigationMeshSourceGeometryData3D.new()
	NavigationServer3D.parse_source_geometry_data(settings, geometry, _scene())
	for part in layers:
		part.collision_layer = layers[part]
	return geometry


func _obj_text(geometry: NavigationMeshSourceGeometryData3D) -> String:
	var root := _scene() as Node3D
	var to_world := root.global_transform if root else Transform3D.IDENTITY
	var lines: PackedStringArray = ["# Exported from Godot. The next export replaces this file."]
	var vertices := geometry.get_vertices()
	for first in range(0, vertices.size(), 3):
		var at := to_world * Vector3(vertices[first], vertices[first + 1], vertices[first + 2])
		lines.append("v %.4f %.4f %.4f" % [at.x, at.y, at.z])
	var indices := geometry.get_indices()
	for first in range(0, indices.size(), 3):
		lines.append(
			"f %d %d %d" % [indices[first] + 1, indices[first + 1] + 1, indices[first + 2] + 1]
		)
	return "\n".join(lines) + "\n"


func _world_text() -> String:
	var header := "# Exported from Godot. The next export replaces this file, so edit rules.toml."
	var keys := {
		"version": 1,
		"include": [_RULES_FILE],
		"level.file": world_name + ".obj",
		"ambient_light": ambient_light,
	}
	var tables: PackedStringArray = [MobmindToml.table(header, keys, extra_keys)]
	for marker in _markers():
		tables.append(marker.to_toml())
	return "\n".join(tables)


func _starter_rules() -> String:
	var tables: PackedStringArray = [_RULES_HEADER]
	for marker in _markers():
		if marker.get("archetype"):
			var header := "[archetypes.%s]" % MobmindToml.value_of(marker.archetype)
			var text := MobmindToml.table(header, {}, _STARTER_ARCHETYPE)
			if text not in tables:
				tables.append(text)
	return "\n".join(tables)
