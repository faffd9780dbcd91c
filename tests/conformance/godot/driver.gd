extends "console.gd"
## This is the add-on's part in the conformance test. See ../README.md.

enum { GUARD = 1, PATROL, PUPPET, SEEKER, VICTIM, TURNCOAT, SPARE, WARDEN = 20, PET }

const HERO := (1 << 53) + 1
const DUMMY := (1 << 53) + 3
const DOOR := (1 << 53) + 7
const LAMP := (1 << 53) + 9
const THING := (1 << 53) + 11
# These are 2^63 + 5 and 2^64 - 1.
const WOLF := -9223372036854775803
const FRIEND := -1

var _resumed: Array[bool] = []
var _targets: Array[String] = []
var _news: Array[Array] = []


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	client.role = Mobmind.Role[arguments[0].to_upper()]
	client.servers = [address_of(arguments[1], not arguments[4].is_empty())]
	client.world = arguments[2]
	client.token = arguments[3]
	client.dialler.connect_timeout = 60
	client.dialler.wait_for_server = 0
	trust(arguments[4])
	client.connected.connect(
		func(welcome: MobmindWelcome) -> void: _resumed.append(welcome.resumed)
	)
	client.synced.connect(func() -> void: print(to_json(_state())), CONNECT_ONE_SHOT)
	client.connection_failed.connect(func(_error: MobmindError) -> void: pass)
	client.stopped.connect(_tell_error)
	client.replica.event_received.connect(_note_target)
	client.replica.event_received.connect(_note_news)
	start()


func obey(words: PackedStringArray) -> void:
	match words[0]:
		"play":
			print(to_json(await _play(words[1], int(words[2]))))
		"ask":
			print(to_json(await _ask()))
		"narrow":
			client.subscribe(
				MobmindSubscription.new(0, Mobmind.Interest.AREA, _at(0, 0), _at(8, 8))
			)
			await _watch(0)
		"watch":
			await _watch(int(words[1]))


func _at(x: float, z: float) -> Vector3:
	return Vector3(x, 0, z)


func _with(message: MobmindMessage, fields: Dictionary) -> MobmindMessage:
	for key: String in fields:
		message.set(key, fields[key])
	return message


func _encounter() -> Array:
	var audience: Array[int] = [HERO]
	var weights: Array[MobmindWeightedArchetype] = [MobmindWeightedArchetype.new("post", 2)]
	var boss := {"multiply": MobmindMultipliers.new(2), "label": "boss"}
	var pet := {"owner": HERO, "visible_to": audience}
	return [
		_with(MobmindSetPlayer.new(HERO, _at(20.5, 9.5)), {"max_health": 500}),
		_with(MobmindSpawn.new("warden", _at(20.5, 2.5), WARDEN), boss),
		_with(MobmindSpawn.new("post", _at(22.5, 9.5), PET), pet),
		MobmindSetStats.new(WARDEN, MobmindMultipliers.new(3)),
		MobmindSetMode.new(WARDEN, "furious"),
		MobmindCast.new(WARDEN, "fire", HERO),
		MobmindUseSkill.new(HERO, "dart", 0, _at(40, 9.5)),
		MobmindSayText.new(WARDEN, "burn", HERO),
		MobmindSendSignal.new("gong"),
		_with(MobmindCount.new("waves"), {"set_": 0}),
		_with(MobmindSetSpawner.new("wave"), {"count": 2, "weights": weights, "at": _at(5, 8)}),
		MobmindSetLight.new(0.25),
		MobmindTaunt.new(GUARD, HERO, 1),
		MobmindChangeThreat.new(GUARD, HERO, 5),
		MobmindCallPack.new(GUARD, 1),
		MobmindDash.new(SEEKER, 0, _at(44.5, 8.5), 6),
		MobmindFlee.new(TURNCOAT, 2),
		MobmindReset.new(PATROL),
	]


func _commands_of(act: String) -> Array:
	var stops: Array[MobmindRouteStop] = [
		MobmindRouteStop.new(_at(14.5, 2.5), 0.5), MobmindRouteStop.new(_at(20.5, 2.5))
	]
	var beat := MobmindRoute.new(stops, Mobmind.RouteMode.BACK_AND_FORTH)
	var crouching := Mobmind.Stance.CROUCHING
	var acts := {
		"arrive": [
			MobmindSetPlayer.new(HERO, _at(6.5, 5.5), 270, null, null, 1, 500, 25, 20),
			MobmindSetPlayers.new(
				[MobmindSetPlayer.new(FRIEND, _at(2.5, 9.5), 90, _at(1, 0), crouching, null, 50)]
			),
			MobmindSpawn.new("ghoul", _at(14.5, 2.5), WOLF, 45, beat, 0, 80),
			MobmindSpawn.new("ghoul", _at(30.5, 9.5), 0, 0, null, PATROL),
			MobmindSetDoor.new(DOOR, true),
			MobmindSetLamp.new(LAMP, true, Vector3(44, 2, 5), 6, 2),
			MobmindSetThing.new(THING, "caché", _at(9.5, 9.5)),
			MobmindSetThing.new(2, "heal", _at(28.5, 1.5), "chill"),
			MobmindSetObstacle.new(1, _at(44, 6), Vector3(45, 2, 7), 30),
			MobmindSetObstacle.new(2, _at(46, 6), Vector3(47, 2, 7)),
			MobmindSetDoor.new(2, false, _at(42, 4), Vector3(43, 3, 5)),
			MobmindSetRegion.new("town", _at(42, 1), Vector3(47, 3, 4), true, 2),
			MobmindSetUntargetable.new(FRIEND),
			MobmindDamage.new(999, 1, HERO),
		],
		"fight": [
			MobmindDamage.new(DUMMY, 30, HERO),
			MobmindHeal.new(DUMMY, 5, HERO),
			MobmindApplyEffect.new(DUMMY, "chill", HERO, 60),
			MobmindApplyEffect.new(WOLF, "chill", 0, 60),
			MobmindUseSkill.new(HERO, "bolt", GUARD),
			MobmindTaunt.new(PATROL, HERO, 1),
			MobmindMakeNoise.new(_at(20.5, 5.5), 2, HERO),
			MobmindSpeak.new(GUARD, HERO),
			MobmindKill.new(VICTIM, HERO),
			MobmindWalk.new(HERO, _at(9.5, 7.5), 2),
			MobmindSpawn.new("post", _at(8.5, 1.5)),
			MobmindSetRate.new(WOLF, 0.5),
			MobmindRecalculate.new(GUARD),
			MobmindOrderSeek.new(SEEKER, "heal"),
			MobmindKnockback.new(WOLF, _at(0, 1), 2),
		],
		"zeros": [
			MobmindDamage.new(DUMMY, 7),
			MobmindSetUntargetable.new(FRIEND, false),
			MobmindSetPlayer.new(FRIEND, _at(0, 0), 0, null, Mobmind.Stance.STANDING),
			MobmindSetHealth.new(FRIEND, 0, 75),
			MobmindSetLamp.new(LAMP, false, null, null, 0),
			MobmindSetDoor.new(DOOR, false),
			MobmindApplyEffect.new(DUMMY, "chill", 0, 0),
			MobmindRevive.new(VICTIM, 10),
			MobmindSetFaction.new(TURNCOAT, "neutral"),
			MobmindTeleport.new(TURNCOAT, _at(45.5, 9.5), 0, true),
			MobmindRemoveThing.new(2),
			MobmindSetObstacle.new(1, _at(44, 6), Vector3(45, 2, 7), 0, false),
			MobmindRemoveObstacle.new(2),
			MobmindRemoveDoor.new(2),
			MobmindSetRegion.new("town", null, null, false),
			MobmindOrderMove.new(WOLF, _at(40.5, 1.5), 1),
			MobmindOrderFollow.new(PATROL, WOLF),
			MobmindOrderAttack.new(GUARD, HERO),
			MobmindRelease.new(SEEKER),
			MobmindReport.new([MobmindMobPosition.new(PUPPET, _at(18.5, 8.5), 0)]),
			MobmindRemove.new(SPARE),
		],
		"encounter": _encounter(),
		"interrupt": [
			MobmindUseSkill.new(HERO, "fire", 0, _at(20.5, 4)),
			MobmindApplyEffect.new(HERO, "daze", 0, 1),
		],
		"leave": [MobmindRemove.new(HERO)],
		"rest": [],
	}
	return acts[act]


func _state() -> Dictionary:
	return {"replica": held(), "resumed": _resumed, "targets": _targets, "news": _news}


func _tell_error(error: MobmindError) -> void:
	print(to_json({"error": kind_of(error), "message": error.message}))


func _note_target(mob: MobmindEntity, event: MobmindMessage) -> void:
	var verbs := {
		MobmindTargetChanged: "changed", MobmindTargetFound: "found", MobmindTargetLost: "lost"
	}
	if event.get_script() in verbs:
		_targets.append(
			"%s %s %s" % [id_text(mob.id), verbs[event.get_script()], id_text(event.target)]
		)


## These events are for the game, and no replica holds them.
func _note_news(_entity: MobmindEntity, event: MobmindMessage) -> void:
	if event is MobmindAttack:
		var aim: String = Mobmind.Aim.find_key(event.aim)
		_news.append(["attack", event.skill, aim, list_of(event.at), event.radius, event.windup])
	elif event is MobmindLanded:
		_news.append(["landed", event.skill] + Array(event.victims).map(id_text))
	elif event is MobmindInterrupted:
		_news.append(["interrupted", event.skill])
	elif event is MobmindSignal:
		_news.append(["signal", event.signal_])
	elif event is MobmindKnockedBack:
		_news.append(["knocked_back", event.distance])
	elif event is MobmindLight:
		_news.append(["light", event.ambient])


func _watch(tick: int) -> void:
	while not client.is_synced() or client.tick < tick:
		await process_frame
	print(to_json(_state()))


func _play(act: String, tick: int) -> Array:
	var sent := _commands_of(act).map(client.send)
	while (await client.send(MobmindStep.new(1, tick)).wait()).status == MobmindReceipt.Status.LOST:
		await process_frame
	var results := []
	for receipt: MobmindReceipt in sent:
		await receipt.wait()
		var refusal: String = Mobmind.Refusal.find_key(receipt.refusal)
		results.append([refusal] if receipt.refusal else [receipt.tick, id_text(receipt.id)])
	return results


func _answer(request: MobmindMessage) -> MobmindMessage:
	return (await client.send(request).wait()).answer


func _ask() -> Dictionary:
	var sight: MobmindSightAnswer = await _answer(MobmindSightQuery.new(GUARD))
	var why: MobmindWhyAnswer = await _answer(MobmindWhyQuery.new(GUARD, HERO))
	var path: MobmindPathAnswer = await _answer(
		MobmindPathQuery.new(_at(14.5, 2.5), _at(44.5, 4.5))
	)
	var line := MobmindLineOfSightQuery.new(Vector3(2, 1, 2), Vector3(20, 1, 2))
	var reasons := why.candidates.map(func(each: MobmindCandidate) -> String: return each.why)
	return {
		"sight": [sight.radius, sight.angle, id_text(sight.target)] + sight.visible.map(id_text),
		"enemies": (await _answer(MobmindNearbyEnemiesQuery.new(HERO))).mobs.map(id_text),
		"path": [path.length] + path.points.map(list_of),
		"clear": (await _answer(line)).clear,
		"why": [why.why_state] + reasons,
		"points": (await _answer(MobmindRandomPointsQuery.new(3, WOLF))).points.map(list_of),
		"templates": (await _answer(MobmindListWorlds.new())).templates,
	}
