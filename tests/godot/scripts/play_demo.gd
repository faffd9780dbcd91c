extends "checks.gd"
## This plays the demo by its keys. Its arguments are the server, and "fight" or "watch". With a
## display, a third names a folder for screenshots.

var _keep: Node3D = load("res://demo/keep.tscn").instantiate()
var _client: MobmindClient = _keep.get_node("Client")
var _hero: CharacterBody3D = _keep.get_node("Hero")


func _initialize() -> void:
	root.add_child(_keep)
	await until(func() -> bool: return _shown("") != null and _shown("warden") != null)
	var ids: Array = _keep.get_node("Mobs").mobs.values().filter(_is_mob).map(_id_of)
	ids.sort()
	print("mobs ", ids)
	if OS.get_cmdline_user_args()[1] == "fight":
		await _fight()
	else:
		var warden := _shown("warden").entity
		await until(func() -> bool: return warden.mode == "furious")
	finish()


func _fight() -> void:
	var player: MobmindPlayer = _hero.get_node("Player")
	await _client.send(MobmindSetHealth.new(player.id, 5000, 5000)).wait()
	_hero.position = Vector3(1, 0, 13.5)
	await _photograph("yard")
	_hero.position = Vector3(0, 0, -1.5)
	_press(KEY_E)
	await until(func() -> bool: return not _keep.get_node("Markers/Gate").visible)
	_press(KEY_W, true)
	await until(func() -> bool: return _hero.position.z < -11)
	_press(KEY_W)

	var marks := _keep.get_node("GroundMarks")
	var is_cone := func(warning: Variant) -> bool: return warning.attack.angle > 0
	while _client.replica.zones.is_empty() or not marks.warnings.values().any(is_cone):
		await process_frame
	await _photograph("boss")
	var warden := _shown("warden").entity
	_client.send(MobmindSetHealth.new(warden.id, warden.max_health / 2 + 1))
	while warden.mode != "furious":
		_press(KEY_SPACE)
		await _client.ticked
	await player.knocked_back
	var from := _hero.position
	await until(func() -> bool: return _hero.position.distance_to(from) > 1)
	await _photograph("furious")


func _press(key: Key, hold := false) -> void:
	for pressed: bool in [true] if hold else [true, false]:
		var event := InputEventKey.new()
		event.physical_keycode = key
		event.pressed = pressed
		Input.parse_input_event(event)


func _photograph(title: String) -> void:
	if OS.get_cmdline_user_args().size() > 2:
		# The world waits for a slow renderer, some way into the windup.
		_client.send(MobmindSetPaused.new(true))
		await _client.send(MobmindStep.new(14)).wait()
		await create_timer(1).timeout
		await RenderingServer.frame_post_draw
		root.get_texture().get_image().save_png(
			OS.get_cmdline_user_args()[2].path_join(title + ".png")
		)
		_client.send(MobmindSetPaused.new(false))


## Another window's player has no archetype.
func _shown(archetype: String) -> MobmindMob:
	for mob: MobmindMob in _keep.get_node("Mobs").mobs.values():
		if mob.entity.archetype == archetype:
			return mob
	return null


func _is_mob(node: MobmindMob) -> bool:
	return not node.entity.is_player


func _id_of(node: MobmindMob) -> int:
	return node.entity.id
