extends "checks.gd"
## This feeds events to a replica, and looks at what the nodes make of them.

var _client := MobmindClient.new()
var _spawner := MobmindSpawner.new()


func _initialize() -> void:
	add(_client, root, {"open_on_ready": false})
	_spawner.scenes = {"boned": _boned_scene()}
	add(_spawner, root, {"default_scene": load("res://demo/figure.tscn")})
	await process_frame
	await _check_motion_and_signals()
	await _check_pose_of_nodes()
	await _check_pose_of_bones()
	await _check_sweep()
	_client.replica.reset()
	await until(func() -> bool: return _spawner.get_child_count() == 0)
	finish()


func _tell(id: int, body: MobmindMessage, fields := {}) -> void:
	var event := MobmindEvent.new()
	event.entity = id
	event.subject = Mobmind.Subject.MOB
	event.kind = MobmindEvent.KINDS.find(body.get_script())
	event.body = body
	for key: String in fields:
		body.set(key, fields[key])
	_client.replica.apply(_client.tick, event)


func _check_motion_and_signals() -> void:
	_tell(1, MobmindSpawned.new(), {"at": Vector3(1, 0, 2), "turn_rate": 720, "clip": "idle"})
	var mob := _spawner.mobs[1]
	check_near(mob.position, Vector3(1, 0, 2), "a new mob's place")
	check(mob.animation_player.current_animation == "idle", "it plays its first clip")
	var heard := []
	mob.target_found.connect(func(target: int, _reason: int) -> void: heard.append(target))
	mob.target_lost.connect(func(_target: int, reason: int) -> void: heard.append(reason))
	_tell(1, MobmindTargetFound.new(), {"target": 9})
	_tell(1, MobmindTargetLost.new(), {"reason": Mobmind.Reason.LEASH})
	check(heard == [9, Mobmind.Reason.LEASH], "the target signals gave %s" % [heard])

	var points: Array[Vector3] = [Vector3(11, 0, 2)]
	_tell(1, MobmindMoveTarget.new(), {"at": Vector3(1, 0, 2), "points": points, "speed": 2})
	_tell(1, MobmindAnimation.new(), {"clip": "run"})
	_tell(1, MobmindAnimation.new(), {"clip": "one that the model lacks"})
	_client.tick = 40
	await until(func() -> bool: return mob.position.x > 1)
	check_near(mob.position, Vector3(5, 0, 2), "its place after 2 s")
	check_near(mob.basis.z, Vector3.RIGHT, "its facing")
	check(mob.animation_player.current_animation == "run", "it plays the latest clip that it has")


func _check_pose_of_nodes() -> void:
	_tell(2, MobmindSpawned.new(), {"yaw": 90})
	var head: Node3D = _spawner.mobs[2].find_child("head")
	var arm: Node3D = _spawner.mobs[2].find_child("left_arm")
	await _check_gaze(2, func() -> Vector3: return head.global_basis.z)
	_tell(2, MobmindHit.new(), {"limb": "left_arm", "direction": Vector3.BACK, "strength": 1})
	await until(func() -> bool: return arm.global_basis.y.z > 0.1)
	await until(func() -> bool: return arm.basis.is_equal_approx(Basis.IDENTITY))


func _check_pose_of_bones() -> void:
	_tell(3, MobmindSpawned.new(), {"archetype": "boned", "yaw": 90})
	var hat: Node3D = _spawner.mobs[3].find_child("Hat")
	await _check_gaze(3, func() -> Vector3: return hat.global_basis.z)
	_tell(3, MobmindHit.new(), {"limb": "tail", "direction": Vector3.BACK, "strength": 1})
	await until(func() -> bool: return hat.global_basis.y.z > 0.1)


## A quarter of the way through its period, a sweep is at its end towards +X.
func _check_sweep() -> void:
	_tell(4, MobmindSpawned.new(), {"sweep_angle": 180, "sweep_period": 8, "turn_rate": 90})
	var head: Node3D = _spawner.mobs[4].find_child("head")
	await until(func() -> bool: return head.global_basis.z.distance_to(Vector3.RIGHT) < 0.01)
	_tell(4, MobmindTargetFound.new(), {"target": 9})
	await until(func() -> bool: return head.global_basis.z.distance_to(Vector3.BACK) < 0.01)


## The mob faces +X, so a further quarter turn faces -Z.
func _check_gaze(id: int, facing: Callable) -> void:
	_tell(id, MobmindLookAt.new(), {"target": 9, "head": 60, "torso": 30, "pitch": 45})
	var wanted := Vector3(0, 1, -1).normalized()
	await until(func() -> bool: return facing.call().distance_to(wanted) < 0.01)
	_tell(id, MobmindLookAt.new())
	await until(func() -> bool: return facing.call().distance_to(Vector3.RIGHT) < 0.01)


func _boned_scene() -> PackedScene:
	var mob := MobmindMob.new()
	mob.skeleton = add(Skeleton3D.new(), mob)
	mob.skeleton.add_bone("torso")
	mob.skeleton.set_bone_parent(mob.skeleton.add_bone("head"), 0)
	add(BoneAttachment3D.new(), mob.skeleton, {"name": "Hat", "bone_name": "head"})
	var scene := PackedScene.new()
	scene.pack(mob)
	mob.free()
	return scene
