extends SceneTree
## This is the base of the scripts that godot_test.py runs. A failed check is an engine error, which
## fails the test.


func check(holds: bool, what: String) -> void:
	if not holds:
		push_error("failed: " + what)


func check_near(found: Vector3, wanted: Vector3, what: String) -> void:
	check(found.distance_to(wanted) < 0.02, "%s is %s, not %s" % [what, found, wanted])


func until(condition: Callable) -> void:
	while not condition.call():
		await process_frame


func add(node: Node, parent: Node, properties := {}) -> Node:
	for key: String in properties:
		node.set(key, properties[key])
	parent.add_child(node)
	node.owner = parent.owner if parent.owner else parent if parent != root else null
	return node


func finish() -> void:
	print("finished")
	quit()
