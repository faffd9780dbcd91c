class_name MobmindSpawner
extends Node3D
## This keeps one child for each mob and each other player that a client holds.

signal mob_added(mob: MobmindMob)
## The node is freed after this.
signal mob_removed(mob: MobmindMob)

## Without one, it takes the first client of the tree.
@export var client: MobmindClient
## This is the scene of each archetype. A root that is not a [MobmindMob] is put under one.
@export var scenes: Dictionary[String, PackedScene] = {}
## This is for other archetypes. Without it, they are capsules.
@export var default_scene: PackedScene
## This is for the players that this game does not report itself. Without it, they are capsules.
@export var player_scene: PackedScene

## These are its children, by id.
var mobs: Dictionary[int, MobmindMob] = {}


func _ready() -> void:
	client = client if client else MobmindClient.of(self)
	if client == null:
		return push_error("%s needs a MobmindClient in the scene" % name)
	client.replica.entity_added.connect(_add)
	client.replica.entity_removed.connect(_remove)
	for entity: MobmindEntity in client.replica.entities.values():
		_add(entity)


func _add(entity: MobmindEntity) -> void:
	if entity.id in client.own_players:
		return
	var scene: PackedScene = player_scene
	if not entity.is_player:
		scene = scenes.get(entity.archetype, default_scene)
	var model := scene.instantiate() if scene else _capsule(entity)
	var mob := model as MobmindMob
	if mob == null:
		mob = MobmindMob.new()
		mob.add_child(model)
	mob.client = client
	mob.entity = entity
	mobs[entity.id] = mob
	add_child(mob)
	mob_added.emit(mob)


func _remove(entity: MobmindEntity) -> void:
	var mob: Variant = mobs.get(entity.id)
	mobs.erase(entity.id)
	# The game may have freed it already.
	if is_instance_valid(mob):
		mob_removed.emit(mob)
		mob.queue_free()


static func _capsule(entity: MobmindEntity) -> Node:
	var capsule := CapsuleMesh.new()
	capsule.radius = maxf(0.3, entity.radius)
	capsule.height = maxf(1.8, 2 * capsule.radius)
	var model := MeshInstance3D.new()
	model.mesh = capsule
	model.position.y = capsule.height / 2
	return model
