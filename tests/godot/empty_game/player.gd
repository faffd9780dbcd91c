class_name Damage
extends CharacterBody3D
## This waits behind a low wall until it is hit, steps away, and waits to be hit again. Its class
## has the name of one of the protocol's messages, as a game's own may.

const _WALL := AABB(Vector3(3.5, -1, -6), Vector3(1, 3, 12))

var _catches := 0


func _enter_tree() -> void:
	var client := get_node_or_null("../MobmindClient")
	if client:
		client.servers = OS.get_cmdline_user_args()


func _ready() -> void:
	$MobmindPlayer.damaged.connect(_take_blow)


func _process(_delta: float) -> void:
	for mob: Node3D in $"../MobmindSpawner".get_children():
		if _WALL.has_point(mob.global_position):
			push_error("a mob is inside the wall")


func _take_blow(_amount: float, source: int) -> void:
	var mob: Node3D = $"../MobmindSpawner".mobs[source]
	if mob.global_position.distance_to(global_position) > 2.5:
		return
	_catches += 1
	print("caught at x = %d" % position.x)
	position.x += 6
	if _catches == 2:
		get_tree().quit()
