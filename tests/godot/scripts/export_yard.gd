extends "checks.gd"
## This exports a scene with every kind of marker, in a frame that is moved and turned, into the
## folder that is its argument.


func _initialize() -> void:
	var yard: Node3D = add(
		Node3D.new(), root, {"position": Vector3(100, 0, 0), "rotation": Vector3(0, PI / 2, 0)}
	)
	var level: MobmindLevel = add(
		MobmindLevel.new(), yard, {"folder": OS.get_cmdline_user_args()[0]}
	)
	await process_frame
	check("no static body" in level.export_world(), "an empty scene is refused")

	var slab := BoxShape3D.new()
	slab.size = Vector3(40, 1, 40)
	_add_body(yard, slab, Vector3(0, -0.5, 0))
	var pillar := CylinderShape3D.new()
	pillar.height = 6
	_add_body(yard, pillar, Vector3(0, 0, 10))
	var door := add(
		MobmindDoorMarker.new(), yard, {"id": 7, "open": true, "size": Vector3(4, 3, 1)}
	)
	_add_body(door, pillar, Vector3.ZERO)

	var beat := add(MobmindRouteMarker.new(), yard, {"name": "Beat é", "curve": Curve3D.new()})
	for x: float in [5, 15]:
		beat.curve.add_point(Vector3(x, 0, 5))
	var guard := {
		"id": 3, "archetype": "night \"guard\"", "position": Vector3(5, 0, 5), "route": beat
	}
	add(MobmindMobMarker.new(), yard, guard)
	var rats := {"archetype": "rat", "position": Vector3(-10, 0, -10), "count": 4}
	add(MobmindSpawnerMarker.new(), yard, rats)
	var camp := {"name": "camp", "position": Vector3(-10, 0, 10), "safe": true}
	add(MobmindRegionMarker.new(), yard, camp)
	add(MobmindLampMarker.new(), yard, {"name": "First", "position": Vector3(2, 3, 0), "on": false})
	var second := add(MobmindLampMarker.new(), yard, {"name": "Second"})
	check(level.export_world() == "First and Second both have the id 1", "a repeated id is refused")
	second.id = 2
	check(level.export_world() == "", "the export works")
	finish()


func _add_body(parent: Node, shape: Shape3D, at: Vector3) -> void:
	add(CollisionShape3D.new(), add(StaticBody3D.new(), parent, {"position": at}), {"shape": shape})
