extends SceneTree
## This builds the workload that godot_peer.cpp has written, and prints the nanoseconds for a mob
## and tick in its best stretch, and the shares of mobs that fight and that patrol.

const Mob := preload("mob.gd")
const _STRETCH_TICKS := 100

var _players: Array[Node3D] = []
var _mobs: Array[Mob] = []


func _initialize() -> void:
	seed(1)
	var workload: Dictionary = str_to_var(
		FileAccess.get_file_as_string(OS.get_environment("MOBMIND_WORKLOAD"))
	)
	await _build_level(workload.faces)
	for at: Vector3 in workload.ticks[0]:
		_players.append(Node3D.new())
		root.add_child(_players[-1])
	for each: Array in workload.mobs:
		_mobs.append(Mob.new(each[1][0], each[0], each[1].slice(1), _players))
		root.add_child(_mobs[-1])

	var best := INF
	var fighting := 0.0
	var patrolling := 0.0
	var stretches: int = (workload.ticks.size() - workload.warm_up) / _STRETCH_TICKS
	await _play(workload.ticks.slice(0, workload.warm_up))
	for stretch in stretches:
		var first: int = workload.warm_up + stretch * _STRETCH_TICKS
		var start := Time.get_ticks_usec()
		await _play(workload.ticks.slice(first, first + _STRETCH_TICKS))
		best = minf(best, Time.get_ticks_usec() - start)
		fighting += _share(Mob.State.CHASE) / stretches
		patrolling += _share(Mob.State.PATROL) / stretches
	print("%f %f %f" % [1000 * best / _STRETCH_TICKS / _mobs.size(), fighting, patrolling])
	quit()


func _build_level(faces: PackedVector3Array) -> void:
	var shape := CollisionShape3D.new()
	shape.shape = ConcavePolygonShape3D.new()
	shape.shape.set_faces(faces)
	var body := StaticBody3D.new()
	body.add_child(shape)
	root.add_child(body)

	var geometry := NavigationMeshSourceGeometryData3D.new()
	geometry.add_faces(faces, Transform3D.IDENTITY)
	var navmesh := NavigationMesh.new()
	navmesh.agent_radius = 0.25
	# The tops of the walls are no ground.
	navmesh.region_min_size = 8
	NavigationServer3D.bake_from_source_geometry_data(navmesh, geometry)
	var region := NavigationRegion3D.new()
	region.navigation_mesh = navmesh
	root.add_child(region)
	# The map is put together on another thread.
	await physics_frame
	await physics_frame
	while not NavigationServer3D.map_get_random_point(region.get_navigation_map(), 1, false):
		await physics_frame


func _play(ticks: Array) -> void:
	for places: PackedVector3Array in ticks:
		for index in places.size():
			_players[index].position = places[index]
		await physics_frame


func _share(state: Mob.State) -> float:
	var counts := func(mob: Mob) -> bool: return mob.state == state and mob.has_moved
	return _mobs.filter(counts).size() / float(_mobs.size())
