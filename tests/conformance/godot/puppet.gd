extends "console.gd"
## This is the add-on's part in the transcripts. See ../README.md.

var _tokens := 0


func _initialize() -> void:
	var options: Dictionary = JSON.parse_string(OS.get_cmdline_user_args()[0])
	client.servers = options.servers
	client.role = Mobmind.Role[options.role.to_upper()]
	client.token = _next_token
	client.outbox.max_pending = options.max_pending
	client.dialler.reconnect = options.reconnect
	client.dialler.connect_timeout = options.timeout_ms / 1000
	client.dialler.give_up_after = options.give_up_ms / 1000
	client.dialler.wait_for_server = 0
	client.dialler.first_backoff = 0.001
	trust(options.ca, options.name)
	client.connected.connect(
		func(welcome: MobmindWelcome) -> void: _say("connected", welcome.world.epoch)
	)
	client.synced.connect(print.bind("call synced"))
	client.ticked.connect(func(tick: int) -> void: _say("tick", tick))
	client.connection_failed.connect(func(_error: MobmindError) -> void: pass)
	client.stopped.connect(
		func(error: MobmindError) -> void: _say("stopped " + kind_of(error), error.message)
	)
	client.replica.entity_added.connect(
		func(entity: MobmindEntity) -> void: _say("added", entity.id)
	)
	client.replica.entity_removed.connect(
		func(entity: MobmindEntity) -> void: _say("removed", entity.id)
	)
	client.replica.event_received.connect(_hear)
	start()


func obey(words: PackedStringArray) -> void:
	var number := int(words[-1])
	match words[0]:
		"state":
			print("state ", to_json({"replica": held(), "now": client.now()}))
		"follow":
			client.follow(number, 30, [MobmindTargetChanged])
		"restart":
			client.open()
		"step":
			_report(number, MobmindStep.new(number))
		"huge":
			_report(number, MobmindSetFaction.new(number, "x".repeat(1000)))
		_:
			_report(number, MobmindRemove.new(number))
	if words[0] == "close":
		client.close()


func _next_token() -> String:
	_tokens += 1
	return str(_tokens)


func _say(what: String, detail: Variant) -> void:
	print("call %s %s" % [what, detail])


func _hear(entity: MobmindEntity, event: MobmindMessage) -> void:
	var verbs := {
		MobmindTargetChanged: "changed", MobmindTargetFound: "found", MobmindTargetLost: "lost"
	}
	if event.get_script() in verbs:
		_say(verbs[event.get_script()], "%d %d" % [entity.id, entity.target])
	elif event is MobmindSay:
		_say("said", event.text)
		if event.text == "close":
			client.close()


func _report(label: int, message: MobmindMessage) -> void:
	var receipt := await client.send(message).wait()
	match receipt.status:
		MobmindReceipt.Status.LOST:
			print(label, " lost")
		MobmindReceipt.Status.REFUSED:
			print(
				label, " refused ", Mobmind.Refusal.find_key(receipt.refusal), " ", receipt.message
			)
		_:
			var result := "" if message is MobmindStep else " %d %d" % [receipt.tick, receipt.id]
			print(label, " ok", result)
