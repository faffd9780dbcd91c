extends MobmindMob
## This is every character of the demo. MobmindMob moves and animates it, and this adds its colour
## and its speech.

const _SPEECH_SECONDS := 3.0

@export var colour := Color.STEEL_BLUE


func _ready() -> void:
	var cloth := StandardMaterial3D.new()
	cloth.albedo_color = colour
	for part: MeshInstance3D in find_children("cloth", "MeshInstance3D"):
		part.material_override = cloth
	said.connect(_say)


func _process(_delta: float) -> void:
	# The server sends no clips for players.
	if entity and entity.is_player:
		var is_dead := entity.state == Mobmind.MobState.DEAD
		var clip := "death" if is_dead else "run" if entity.velocity.length() > 0.1 else "idle"
		if animation_player.assigned_animation != clip:
			animation_player.play(clip, blend_seconds)


func _say(text: String) -> void:
	$Speech.text = text
	create_tween().tween_callback($Speech.set_text.bind("")).set_delay(_SPEECH_SECONDS)
