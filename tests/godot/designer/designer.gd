@tool
extends EditorPlugin
## This does in the real editor what the steps of docs/godot.md tell a designer to do.

var _scene: Node


func _enter_tree() -> void:
	_take_steps.call_deferred()


func _take_steps() -> void:
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	EditorInterface.open_scene_from_path("res://main.tscn")
	await get_tree().process_frame
	_scene = EditorInterface.get_edited_scene_root()

	_add("MobmindClient", _scene).set("role", 1)
	_add("MobmindSpawner", _scene)
	_add("MobmindPlayer", _scene.get_node("Player"))
	_add("MobmindSpawnerMarker", _scene).position = Vector3(-6, 0, 0)
	_add("MobmindLevel", _scene).get("export_button").call()
	var packed := PackedScene.new()
	packed.pack(_scene)
	ResourceSaver.save(packed, "res://main.tscn")
	get_tree().quit()


## This adds a node by its class, as the editor's "Add Child Node" does.
func _add(type: String, parent: Node) -> Node:
	var is_named := func(each: Dictionary) -> bool: return each["class"] == type
	var node: Node = load(ProjectSettings.get_global_class_list().filter(is_named)[0].path).new()
	node.name = type
	parent.add_child(node)
	node.owner = _scene
	return node
