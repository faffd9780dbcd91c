extends "checks.gd"
## Its arguments are a file that holds a sound frame, and a server's WebSocket.


func _initialize() -> void:
	_check_damage(FileAccess.get_file_as_bytes(OS.get_cmdline_user_args()[0]))
	await _check_large_frames(OS.get_cmdline_user_args()[1])
	finish()


## No damage may make the reader go outside the frame, which would be an engine error.
func _check_damage(sound: PackedByteArray) -> void:
	check(MobmindReader.decode(sound).body.events[1].body.text == "hello", "it reads a sound frame")
	var refused := 0
	for at in range(4, sound.size()):
		refused += int(MobmindReader.decode(sound.slice(0, at)) == null)
		for value: int in [0, 3, 0x7f, 0xff]:
			var damaged := sound.duplicate()
			damaged[at] = value
			refused += int(MobmindReader.decode(damaged) == null)
	check(refused > sound.size(), "only %d damaged frames were refused" % refused)


func _check_large_frames(server: String) -> void:
	var settings := {"servers": PackedStringArray([server]), "role": Mobmind.Role.HOST}
	var client: MobmindClient = add(MobmindClient.new(), root, settings)
	var crowd := MobmindSetPlayers.new()
	for id in range(100, 2100):
		crowd.players.append(MobmindSetPlayer.new(id, Vector3(20, 0, 5)))
	var receipt := await client.send(crowd).wait()
	check(receipt.status == MobmindReceipt.Status.DONE, receipt.message)
	check(client.replica.entities.has(2099), "the last of 2,000 players has come back")
	receipt = await client.send(MobmindStep.new(-1)).wait()
	check(receipt.message.begins_with("Step.ticks: must be from 0"), receipt.message)
