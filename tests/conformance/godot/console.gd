extends SceneTree
## This is what the add-on's driver and puppet share: lines of input, and a replica as JSON. See
## ../README.md.

var client := MobmindClient.new()

var _reader := Thread.new()
var _lines: Array[String] = []
var _is_obeying := false


## This obeys one line, and may await.
func obey(_words: PackedStringArray) -> void:
	pass


func start() -> void:
	root.add_child(client)
	# The client then has its servers, and is polled, before the first line is obeyed.
	await process_frame
	_reader.start(_read_input)


func address_of(server: String, has_tls: bool) -> String:
	var route := OS.get_environment("MOBMIND_WEBSOCKET")
	MobmindLink.uses_web_socket_peer = route == "as in a browser"
	if route == "by address":
		return ("wss://" if has_tls else "ws://") + server
	return server


func trust(ca_file: String, server_name := "") -> void:
	if ca_file:
		var certificate := X509Certificate.new()
		certificate.load(ca_file)
		client.dialler.tls = TLSOptions.client(certificate, server_name)


func kind_of(error: MobmindError) -> String:
	return MobmindError.Kind.find_key(error.kind).to_lower()


func id_text(id: int) -> String:
	return String.num_uint64(id)


func list_of(at: Vector3) -> Array:
	return [at.x, at.y, at.z]


func to_json(value: Variant) -> String:
	return JSON.stringify(value, "", false, true)


func held() -> Dictionary:
	var replica := client.replica
	var state := {"tick": client.tick}
	var fixtures := ["doors", "lamps", "things", "obstacles", "regions", "projectiles", "zones"]
	for collection: String in ["entities"] + fixtures:
		state[collection] = {}
	for entity: MobmindEntity in replica.entities.values():
		state.entities[id_text(entity.id)] = _describe(entity)
	for door: MobmindDoor in replica.doors.values():
		state.doors[id_text(door.id)] = [door.open, list_of(door.min), list_of(door.max)]
	for lamp: MobmindLamp in replica.lamps.values():
		state.lamps[id_text(lamp.id)] = [lamp.on, list_of(lamp.at), lamp.radius, lamp.intensity]
	for thing: MobmindThing in replica.things.values():
		state.things[id_text(thing.id)] = [thing.tag, list_of(thing.at)]
	for box: MobmindObstacle in replica.obstacles.values():
		var corners := [list_of(box.min), list_of(box.max)]
		state.obstacles[id_text(box.id)] = corners + [box.yaw, box.blocks_sight]
	for region: MobmindRegion in replica.regions.values():
		var corners := [list_of(region.min), list_of(region.max)]
		state.regions[id_text(region.id)] = [region.name] + corners + [region.safe, region.cost]
	for shot: MobmindProjectile in replica.projectiles.values():
		var ends := [list_of(shot.at), list_of(shot.to)]
		state.projectiles[id_text(shot.id)] = [shot.skill] + ends + [shot.start]
	for zone: MobmindZone in replica.zones.values():
		state.zones[id_text(zone.id)] = [zone.skill, list_of(zone.at), zone.radius, zone.lasts]
	return state


func _describe(entity: MobmindEntity) -> Dictionary:
	var times := [client.tick, client.tick + 0.5, client.tick + 30]
	var enums := [
		Mobmind.MobType.find_key(entity.type),
		Mobmind.MobState.find_key(entity.state),
		Mobmind.Rate.find_key(entity.rate),
		Mobmind.Stance.find_key(entity.stance),
	]
	return {
		"player": entity.is_player,
		"target": id_text(entity.target),
		"names": [entity.archetype, entity.faction, entity.clip] + Array(entity.effects),
		"enums": enums.map(func(key: Variant) -> String: return key if key else ""),
		"flags": [entity.detected, entity.aggression, entity.action_delay, entity.untargetable],
		"health": [entity.health, entity.max_health],
		"profile": [entity.sight_radius, entity.sight_angle, entity.turn_rate, entity.radius],
		"velocity": list_of(entity.velocity),
		"own": [entity.mode, entity.label, entity.hidden, id_text(entity.owner)],
		"visible_to": Array(entity.visible_to).map(id_text),
		"positions": times.map(entity.position_at).map(list_of),
		"yaws": times.map(entity.yaw_at),
		"before": [list_of(entity.position_at(client.tick - 4)), entity.yaw_at(client.tick - 4)],
	}


func _read_input() -> void:
	var line := "start"
	while line:
		line = OS.read_string_from_stdin().strip_edges()
		_take_line.call_deferred(line)


func _take_line(line: String) -> void:
	_lines.append(line)
	if _is_obeying:
		return
	_is_obeying = true
	while _lines:
		var next: String = _lines.pop_front()
		if next.is_empty():
			_reader.wait_to_finish()
			return quit()
		@warning_ignore("redundant_await")
		await obey(next.split(" "))
	_is_obeying = false
