extends SceneTree
## This presses the level's export button from the command line.


func _initialize() -> void:
	var keep: Node = load("res://demo/keep.tscn").instantiate()
	keep.get_node("Client").open_on_ready = false
	keep.set_script(null)
	root.add_child(keep)
	# The scene enters the tree with the first frame.
	await process_frame
	var problem: String = keep.get_node("Level").export_world()
	if problem:
		push_error(problem)
	quit(1 if problem else 0)
