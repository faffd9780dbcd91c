extends MobmindMob
## This is every character of the demo. MobmindMob moves and animates it, and this adds its colour,
## its speech and the pace of its swing.

const _SPEECH_SECONDS := 3.0

@export var colour := Color.STEEL_BLUE

var _swing_speed := 1.0
var _speech: Tween


func _ready() -> void:
	var cloth := StandardMaterial3D.new()
	cloth.albedo_color = colour
	for part: MeshInstance3D in find_children("cloth", "MeshInstance3D"):
		part.material_override = cloth
	said.connect(_say)
	attack_started.connect(_pace_swing)


func _process(_delta: float) -> void:
	if entity:
		var is_swinging := animation_player.assigned_animation == "attack"
		animation_player.speed_scale = _swing_speed if is_swinging else 1.0
	# The server sends no clips for players.
	if entity and entity.is_player:
		var is_dead := entity.state == Mobmind.MobState.DEAD
		var clip := "death" if is_dead else "run" if entity.velocity.length() > 0.1 else "idle"
		if animation_player.assigned_animation != clip:
			animation_player.play(clip, blend_seconds)


## The sword then comes down as the blow lands.
func _pace_swing(attack: MobmindAttack) -> void:
	_swing_speed = animation_player.get_animation("attack").length / maxf(0.25, attack.windup)


func _say(text: String) -> void:
	$Speech.text = text
	if _speech:
		_speech.kill()
	_speech = create_tween()
	_speech.tween_callback($Speech.set_text.bind("")).set_delay(_SPEECH_SECONDS)
