class_name MobmindOutbox
extends RefCounted
## This holds commands and requests from the call until the answer. A command is applied at most
## once.

const _COMMANDS_PER_FRAME := 1024
const _MOST_UNDURABLE := 65536
const _Status := MobmindReceipt.Status

var max_pending := 16384

var _waiting: Array[MobmindReceipt] = []
var _commands: Dictionary[int, MobmindReceipt] = {}
# These were applied by a server with a journal, but are not yet safe from a crash.
var _undurable: Array[MobmindReceipt] = []
var _requests: Dictionary[int, MobmindReceipt] = {}
var _last_request := 0
var _last_sequence := 0
var _welcome := MobmindWelcome.new()
var _link: MobmindLink


func add(receipt: MobmindReceipt) -> void:
	if _waiting.size() + _commands.size() + _requests.size() < max_pending:
		_waiting.append(receipt)
	else:
		var message := "max_pending (%d) commands and requests await an answer" % max_pending
		receipt.settle(_Status.REFUSED, message, Mobmind.Refusal.BUSY)


## This sends again what the last connection left without a result.
func begin(link: MobmindLink, welcome: MobmindWelcome) -> void:
	var is_new_epoch := _epoch_of(welcome) != _epoch_of(_welcome)
	_link = link
	_welcome = welcome
	_last_sequence = maxi(_last_sequence, welcome.last_sequence)
	var again: Array[MobmindReceipt] = []
	if is_new_epoch or not welcome.host_known:
		_forget_up_to(welcome.last_sequence)
		again = _undurable
		_undurable = []
	again.append_array(_commands.values())
	_commands = {}
	if welcome.host_known:
		_write_commands(again)
	else:
		_lose(again, "the world no longer knows this host")


func end(cause: String) -> void:
	var unanswered := _requests.values()
	_link = null
	_requests = {}
	_lose(unanswered, cause)


## No connection will follow.
func stop(cause: String) -> void:
	var unanswered := _commands.values() + _waiting
	_commands = {}
	_waiting = []
	end(cause)
	_lose(unanswered, cause)


func flush() -> void:
	if _link == null or _waiting.is_empty():
		return
	var waiting := _waiting
	var commands: Array[MobmindReceipt] = []
	_waiting = []
	for receipt in waiting:
		if receipt.body.get_script() in MobmindCommand.KINDS:
			_last_sequence += 1
			receipt.sequence = _last_sequence
			commands.append(receipt)
			continue
		_write_commands(commands)
		commands = []
		_last_request += 1
		if _write(MobmindRequest.new(_last_request, receipt.body, receipt.world), receipt):
			_requests[_last_request] = receipt
	_write_commands(commands)


func take_results(results: MobmindResults) -> void:
	for result in results.results:
		var receipt: MobmindReceipt = _commands.get(result.sequence)
		if receipt == null:
			continue
		_commands.erase(result.sequence)
		receipt.tick = result.tick
		receipt.id = result.id
		receipt.refused = result.refused
		if result.refusal == Mobmind.Refusal.NONE and _welcome.journalled:
			_undurable.append(receipt)
		_settle(receipt, result.refusal, result.message)
	_forget_up_to(results.durable)


func take_reply(reply: MobmindReply) -> void:
	var receipt: MobmindReceipt = _requests.get(reply.id)
	if receipt:
		_requests.erase(reply.id)
		receipt.tick = reply.tick
		receipt.answer = reply.body
		_settle(receipt, reply.refusal, reply.message)


static func _settle(receipt: MobmindReceipt, refusal: Mobmind.Refusal, message: String) -> void:
	match refusal:
		Mobmind.Refusal.NONE:
			receipt.settle(_Status.DONE)
		Mobmind.Refusal.FORGOTTEN:
			receipt.settle(_Status.LOST, message)
		_:
			receipt.settle(_Status.REFUSED, message, refusal)


static func _lose(receipts: Array, cause: String) -> void:
	for receipt: MobmindReceipt in receipts:
		receipt.settle(_Status.LOST, cause)


static func _epoch_of(welcome: MobmindWelcome) -> int:
	return welcome.world.epoch if welcome.world else 0


func _forget_up_to(sequence: int) -> void:
	var count := maxi(0, _undurable.size() - _MOST_UNDURABLE)
	while count < _undurable.size() and _undurable[count].sequence <= sequence:
		count += 1
	if count > 0:
		_undurable = _undurable.slice(count)


## This halves what cannot be sent, until the command at fault is refused alone.
func _write_commands(receipts: Array[MobmindReceipt]) -> void:
	if receipts.is_empty():
		return
	if receipts.size() <= _COMMANDS_PER_FRAME:
		var message := MobmindCommands.new()
		for receipt in receipts:
			message.commands.append(MobmindCommand.new(receipt.sequence, receipt.body))
		if _write(message, receipts[0] if receipts.size() == 1 else null):
			for receipt in receipts:
				_commands[receipt.sequence] = receipt
			return
	if receipts.size() > 1:
		_write_commands(receipts.slice(0, receipts.size() >> 1))
		_write_commands(receipts.slice(receipts.size() >> 1))


func _write(message: MobmindMessage, to_blame: MobmindReceipt) -> bool:
	var frame := MobmindWriter.encode(message)
	var fits := frame.bytes.size() - 4 <= _welcome.max_frame_bytes
	if _link and fits and frame.error.is_empty():
		_link.send(frame.bytes)
		return true
	if to_blame and _link == null:
		to_blame.settle(_Status.LOST, "the client has stopped")
	elif to_blame and frame.error:
		to_blame.settle(_Status.REFUSED, frame.error, Mobmind.Refusal.BAD_VALUE)
	elif to_blame:
		var text := "it does not fit in a frame of %d bytes" % _welcome.max_frame_bytes
		to_blame.settle(_Status.REFUSED, text, Mobmind.Refusal.LIMIT)
	return false
