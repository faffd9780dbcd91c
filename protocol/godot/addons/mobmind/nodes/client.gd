class_name MobmindClient
extends Node
## This is a connection to one world. It reconnects and resumes by itself, and says goodbye when it
## leaves the tree.

## This comes after every handshake. A host that is not [code]host_known[/code] adds its players.
signal connected(welcome: MobmindWelcome)
## A snapshot has ended, so the replica is whole.
signal synced
## A tick's events have all been applied.
signal ticked(tick: int)
## This comes after every failed attempt and every lost connection.
signal connection_failed(error: MobmindError)
## The client has given up, and tries no more until [method open] is called.
signal stopped(error: MobmindError)

const PROTOCOL_VERSION := 1
const _GROUP := &"mobmind_clients"
# This is how far the drawing clock runs on when no batch follows.
const _MOST_TICKS_AHEAD := 4
const _CLOCK_EASE_SECONDS := 0.15
const _GOODBYE_MS := 250

## These are tried in turn. Each is host, host:port, or a ws:// or wss:// address.
@export var servers: PackedStringArray = ["127.0.0.1:7777"]
## A host may report players and send commands. A game that you ship should be an observer.
@export_enum("Observer", "Host") var role: int = Mobmind.Role.OBSERVER
## Empty is the token's world, or else the server's first.
@export var world := ""
## A lasting identity keeps a host's players across a restart of the game.
@export var host := ""
## This joins no world, to list, create and destroy worlds.
@export var lobby := false
## This trusts the system's certificates. For others, set the dialler's [code]tls[/code].
@export var tls := false
@export var open_on_ready := true

## This is a JWT, or a [Callable] that gives one before every handshake.
var token: Variant = ""
var client_name := "mobmind-godot"
## This holds the timeouts and the backoff.
var dialler := MobmindDialler.new()
var outbox := MobmindOutbox.new()
var replica := MobmindReplica.new()
## This comes from the latest handshake.
var welcome: MobmindWelcome
## This is the tick of the latest batch or snapshot.
var tick := 0
## This is [method now] without the network's jitter. It moves once a frame.
var drawn_tick := 0.0
var is_paused := false
## These are the ids that [MobmindPlayer] nodes report, which a spawner does not show again.
var own_players: Array[int] = []

var _subscription: MobmindSubscription
var _subscription_in_hello: MobmindSubscription
# This is null while a snapshot is incomplete, which cannot be resumed.
var _stream: Variant = null
var _synced_id := -1
var _tick_usec := 0
var _has_stopped := false
var _has_warned := false


## This gives the first client of a node's tree, for nodes that have not been given one.
static func of(node: Node) -> MobmindClient:
	return node.get_tree().get_first_node_in_group(_GROUP) as MobmindClient


func _init() -> void:
	add_to_group(_GROUP)
	# Heartbeats must go on while the game is paused, and mobs must be drawn from the latest batch.
	process_mode = PROCESS_MODE_ALWAYS
	process_priority = -100
	dialler.dialled.connect(_greet)
	dialler.received.connect(_take)
	dialler.failed.connect(_end)
	dialler.gave_up.connect(_give_up)


func _ready() -> void:
	if open_on_ready:
		open()


func _exit_tree() -> void:
	close()


func _process(delta: float) -> void:
	dialler.poll()
	outbox.flush()
	if _keeps_time():
		drawn_tick += delta * replica.tick_rate
	var lag := now() - drawn_tick
	var is_lost := absf(lag) > _MOST_TICKS_AHEAD
	drawn_tick += lag if is_lost else lag * (1 - exp(-delta / _CLOCK_EASE_SECONDS))


## This starts to connect. After a stop, it joins afresh.
func open() -> void:
	if dialler.link or _has_stopped:
		close()
		welcome = null
		_stream = null
	if servers.is_empty():
		return _give_up(MobmindError.new(MobmindError.Kind.CONNECTION, name, "it has no servers"))
	if tls and dialler.tls == null:
		dialler.tls = TLSOptions.client()
	_has_stopped = false
	dialler.start(servers)


## This sends what is queued and says goodbye. What has no answer by then is lost.
func close() -> void:
	outbox.flush()
	var was_open := is_open()
	var link := dialler.stop()
	if was_open:
		link.send(MobmindWriter.encode(MobmindClose.new()).bytes)
		# Hanging up first could reset the connection before the server has read it all.
		var deadline := Time.get_ticks_msec() + (0 if OS.has_feature("web") else _GOODBYE_MS)
		while link.failure == null and Time.get_ticks_msec() < deadline:
			link.poll()
			OS.delay_msec(1)
	if link:
		link.abort()
	_has_stopped = true
	outbox.stop("the client has been closed")


func is_open() -> bool:
	return dialler.welcome != null


## This is true when it is connected, and the replica holds the whole of the latest subscription.
func is_synced() -> bool:
	return is_open() and (lobby or _synced_id == _subscription_id())


## This is the present tick, with a fraction.
func now() -> float:
	if not _keeps_time():
		return tick
	var ahead := (Time.get_ticks_usec() - _tick_usec) / 1e6 * replica.tick_rate
	return tick + minf(ahead, _MOST_TICKS_AHEAD)


## This queues a command or a request, such as [code]MobmindDamage.new(mob, 20)[/code]. Do not
## change it afterwards. After a cut, a command is sent again and still applied at most once.
## A request may name another world than the client's own.
func send(message: MobmindMessage, to_world := "") -> MobmindReceipt:
	var receipt := MobmindReceipt.new()
	receipt.body = message
	receipt.world = to_world
	var is_command: bool = message.get_script() in MobmindCommand.KINDS
	if _has_stopped:
		receipt.settle(MobmindReceipt.Status.LOST, "the client has stopped")
	elif is_command and to_world:
		var why := "a command goes to the client's own world; for another, send MobmindRunCommands"
		receipt.settle(MobmindReceipt.Status.REFUSED, why, Mobmind.Refusal.BAD_VALUE)
	elif is_command and (role != Mobmind.Role.HOST or lobby):
		var why := "only a client with the role of host, in a world, can send commands"
		receipt.settle(MobmindReceipt.Status.REFUSED, why, Mobmind.Refusal.FORBIDDEN)
	else:
		outbox.add(receipt)
	return receipt


## This replaces the area of interest, now and for later connections. With kinds, such as
## [code][MobmindDied][/code], only those events come, and those that add or remove something.
func subscribe(subscription: MobmindSubscription, kinds: Array = []) -> void:
	subscription.id = _subscription_id() + 1
	for kind: Script in kinds:
		subscription.kinds.append(maxi(0, MobmindEvent.KINDS.find(kind)))
	_subscription = subscription
	if is_open():
		dialler.link.send(MobmindWriter.encode(subscription).bytes)


## This subscribes to a player and what is around it.
func follow(player: int, radius: float, kinds: Array = []) -> void:
	subscribe(
		MobmindSubscription.new(0, Mobmind.Interest.FOLLOW, null, null, player, radius), kinds
	)


func _subscription_id() -> int:
	return _subscription.id if _subscription else 0


func _joined() -> MobmindWorldInfo:
	return welcome.world if welcome else null


func _keeps_time() -> bool:
	return _joined() != null and not _joined().stepped and not is_paused


func _greet(link: MobmindLink) -> void:
	var hello := MobmindHello.new(PROTOCOL_VERSION)
	hello.role = role as Mobmind.Role
	hello.token = token.call() if token is Callable else token
	hello.world = _joined().name if _joined() else world
	hello.lobby = lobby
	hello.host = welcome.host if welcome and welcome.host else host
	hello.subscription = _subscription
	hello.client = client_name
	if _joined() and _stream != null:
		hello.resume = MobmindResume.new(_joined().epoch, tick, _stream)
	_subscription_in_hello = _subscription
	link.send(MobmindWriter.encode(hello).bytes)


func _take(message: MobmindMessage) -> void:
	if not is_open():
		_check_welcome(message as MobmindWelcome)
	elif message is MobmindBatch:
		_take_batch(message)
	elif message is MobmindSnapshot:
		_take_snapshot(message)
	elif message is MobmindResults:
		outbox.take_results(message)
	elif message is MobmindReply:
		outbox.take_reply(message)
	elif message is MobmindWorldStatus:
		is_paused = message.paused
		_tick_usec = Time.get_ticks_usec()


func _check_welcome(answer: MobmindWelcome) -> void:
	if answer == null or (answer.world and answer.world.tick_rate == 0):
		dialler.drop_for(MobmindError.Kind.PROTOCOL, "the first message is no valid Welcome", false)
	elif answer.version != PROTOCOL_VERSION:
		var message := "the server speaks version %d of the protocol" % answer.version
		dialler.drop_for(MobmindError.Kind.VERSION, message, false)
	elif _joined() and answer.world and answer.world.epoch < _joined().epoch:
		dialler.drop_for(MobmindError.Kind.PROTOCOL, "it runs an older epoch of the world")
	else:
		_begin(answer)


func _begin(answer: MobmindWelcome) -> void:
	dialler.accept(answer)
	welcome = answer
	_has_warned = false
	if answer.world:
		replica.tick_rate = answer.world.tick_rate
		is_paused = answer.world.paused
	if not answer.resumed:
		_stream = null
		_synced_id = -1
	# The Hello may have been too early for it, or a resumed stream may see no difference.
	var is_owed := answer.resumed and _synced_id != _subscription_id()
	if _subscription and (is_owed or _subscription != _subscription_in_hello):
		dialler.link.send(MobmindWriter.encode(_subscription).bytes)
	outbox.begin(dialler.link, answer)
	connected.emit(answer)


func _take_batch(batch: MobmindBatch) -> void:
	if batch.tick != tick + 1:
		_stream = null
		var message := "the batch of tick %d followed %d" % [batch.tick, tick]
		return dialler.drop_for(MobmindError.Kind.PROTOCOL, message)
	_apply(batch.tick, batch.events)
	ticked.emit(tick)


func _take_snapshot(piece: MobmindSnapshot) -> void:
	_stream = null
	_synced_id = -1
	if piece.reset:
		replica.reset()
	_apply(piece.tick, piece.events)
	if piece.last:
		_stream = piece.stream
		_synced_id = piece.subscription
		synced.emit()


func _apply(of_tick: int, events: Array[MobmindEvent]) -> void:
	if of_tick != tick:
		tick = of_tick
		_tick_usec = Time.get_ticks_usec()
	for event in events:
		replica.apply(tick, event)


func _end(error: MobmindError) -> void:
	outbox.end("the connection ended before the reply: %s" % error)
	if not _has_warned and not connection_failed.has_connections():
		_has_warned = true
		push_warning("Mobmind: %s" % error)
	connection_failed.emit(error)


func _give_up(error: MobmindError) -> void:
	_has_stopped = true
	outbox.stop("the client has stopped: %s" % error)
	if not stopped.has_connections():
		push_error("Mobmind has stopped: %s" % error)
	stopped.emit(error)
