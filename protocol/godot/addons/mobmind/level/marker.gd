@tool
class_name MobmindMarker
extends Marker3D
## This is the base of the nodes that a [MobmindLevel] writes into the world file.

## These are more keys for its table in the world file, as TOML.
@export_multiline var extra_keys := ""

var _outline: MeshInstance3D


## This gives its table of the world file.
func to_toml() -> String:
	return ""


## This is the box along the world's axes that holds a box standing on this node.
func bounds_of(size: Vector3) -> AABB:
	return global_transform * AABB(Vector3(-size.x / 2, 0, -size.z / 2), size)


## This shows such a box in the editor.
func outline(size: Vector3, colour: Color) -> void:
	if not Engine.is_editor_hint():
		return
	if _outline == null:
		_outline = MeshInstance3D.new()
		add_child(_outline, false, INTERNAL_MODE_BACK)
	var material := StandardMaterial3D.new()
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.albedo_color = Color(colour, 0.2)
	var box := BoxMesh.new()
	box.size = size
	box.material = material
	_outline.mesh = box
	_outline.position.y = size.y / 2
