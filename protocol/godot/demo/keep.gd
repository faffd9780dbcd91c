extends Node3D
## This is the demo's screen: the camera, and the words and bars over it. The server's address may
## follow "--" on the command line.

const _CAMERA_OFFSET := Vector3(0, 14, 9)

@onready var _client: MobmindClient = $Client
@onready var _hero: CharacterBody3D = $Hero
@onready var _player: MobmindPlayer = $Hero/Player


func _enter_tree() -> void:
	if OS.get_cmdline_user_args():
		$Client.servers = [OS.get_cmdline_user_args()[0]]


func _process(_delta: float) -> void:
	$Camera.position = _hero.position + _CAMERA_OFFSET
	%Status.text = _status()
	_show_health(%Health, _player.entity)
	var bosses := _client.replica.entities.values().filter(_is_fighting_boss)
	_show_health(%BossHealth, bosses.front() if bosses else null)


func _status() -> String:
	if not _client.is_open():
		return "Looking for the server at %s" % _client.servers[0]
	if _hero.is_dead():
		return "You died. Press R."
	for mob: MobmindEntity in _client.replica.entities.values():
		if mob.archetype == "warden" and mob.state == Mobmind.MobState.DEAD:
			return "The warden has fallen"
	for mob: MobmindEntity in _client.replica.entities.values():
		if mob.target == _player.id:
			return "Seen" if mob.detected else "Hunted"
	return "Unseen"


func _is_fighting_boss(mob: MobmindEntity) -> bool:
	return mob.archetype == "warden" and mob.target != 0


func _show_health(bar: ProgressBar, entity: MobmindEntity) -> void:
	bar.visible = entity != null
	if entity:
		bar.max_value = entity.max_health
		bar.value = entity.health
