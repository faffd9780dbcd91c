class_name MobmindDialler
extends RefCounted
## This finds a server, follows redirects, keeps the connection alive and makes another after a cut.
## Durations are seconds.

## A link has been made, and needs its Hello.
signal dialled(link: MobmindLink)
signal received(message: MobmindMessage)
## This comes after every failed attempt and every lost connection.
signal failed(error: MobmindError)
signal gave_up(error: MobmindError)

const _MOST_REDIRECTS := 8
# A connection that ends sooner than this does not reset the backoff.
const _STEADY_SECONDS := 1.0
# A frame that takes longer than this, as while a level loads, is no fault of the server.
const _STALL_SECONDS := 0.5

var tls: TLSOptions
## This is the time for one attempt, up to the server's answer.
var connect_timeout := 5.0
## This is how long to try for the first connection.
var wait_for_server := INF
var reconnect := true
## This is how long to try after losing a connection.
var give_up_after := INF
var first_backoff := 0.1
var longest_backoff := 5.0
var max_frame_bytes := 64 << 20

var link: MobmindLink
## This is set from the handshake until the connection ends.
var welcome: MobmindWelcome

var _servers: PackedStringArray
var _is_running := false
var _has_connected := false
var _next_server := 0
var _redirect := ""
var _redirects := 0
var _backoff := 0.0
var _dial_at := 0.0
var _searching_since := 0.0
var _linked_at := 0.0
var _heard_at := 0.0
var _pinged_at := 0.0
var _polled_at := 0.0


func start(servers: PackedStringArray) -> void:
	_servers = servers
	_is_running = true
	_has_connected = false
	_next_server = 0
	_redirect = ""
	_redirects = 0
	_backoff = first_backoff
	_dial_at = 0.0
	_searching_since = _now()


## This gives the link, which is the caller's to close.
func stop() -> MobmindLink:
	var last := link
	_is_running = false
	link = null
	welcome = null
	return last


func accept(answer: MobmindWelcome) -> void:
	welcome = answer
	_has_connected = true
	_linked_at = _now()
	_pinged_at = _linked_at


func poll() -> void:
	if link and welcome == null and _now() - _polled_at > _STALL_SECONDS:
		_linked_at += _now() - _polled_at - _STALL_SECONDS
	_polled_at = _now()
	if _is_running and link == null and _now() >= _dial_at:
		_dial()
	var polled := link
	if polled == null:
		return
	polled.poll()
	# A listener may end the link between two frames.
	while link == polled:
		var frame := polled.next_frame()
		if not frame.is_empty():
			_take(frame)
		elif polled.failure:
			drop(polled.failure)
		else:
			return _keep_alive()


func drop_for(kind: MobmindError.Kind, message: String, retry := true) -> void:
	drop(MobmindError.new(kind, link.address, message, retry))


## This ends the link, and plans the next attempt.
func drop(error: MobmindError) -> void:
	var was_connected := welcome != null
	link.abort()
	link = null
	welcome = null
	if was_connected:
		_searching_since = _now()
		_next_server = 0
	if was_connected and _now() - _linked_at >= _STEADY_SECONDS:
		_backoff = first_backoff
		_redirects = 0
	error = _note_redirect(error)
	failed.emit(error)
	if not _is_running or _redirect:
		return
	if not was_connected:
		_next_server = (_next_server + 1) % _servers.size()
	var has_tried_all := not was_connected and _next_server == 0
	if not error.retry or (was_connected and not reconnect) or (has_tried_all and _is_late(error)):
		_is_running = false
		gave_up.emit(error)
	elif was_connected or has_tried_all:
		_dial_at = _now() + _backoff * randf_range(0.5, 1.0)
		_backoff = minf(2 * _backoff, longest_backoff)


static func _now() -> float:
	return Time.get_ticks_usec() / 1e6


func _dial() -> void:
	link = MobmindLink.new(_redirect if _redirect else _servers[_next_server], tls, max_frame_bytes)
	_redirect = ""
	_linked_at = _now()
	dialled.emit(link)


func _take(frame: PackedByteArray) -> void:
	_heard_at = _now()
	var message := MobmindReader.decode(frame)
	if message == null:
		drop_for(MobmindError.Kind.PROTOCOL, "a frame is not a Mobmind message", false)
	elif message.body is MobmindClose:
		drop(MobmindError.closed_by(link.address, message.body))
	elif message.body is MobmindPing:
		link.send(MobmindWriter.encode(MobmindPong.new(message.body.value)).bytes)
	elif message.body and message.body is not MobmindPong:
		received.emit(message.body)


func _keep_alive() -> void:
	if welcome == null:
		if _now() - _linked_at > connect_timeout:
			drop_for(MobmindError.Kind.CONNECTION, "no answer within %s s" % connect_timeout)
	elif welcome.timeout_ms > 0 and _now() - _heard_at > welcome.timeout_ms / 1000.0:
		drop_for(MobmindError.Kind.CONNECTION, "the server has gone silent")
	elif welcome.heartbeat_ms > 0 and _now() - _pinged_at >= welcome.heartbeat_ms / 1000.0:
		_pinged_at = _now()
		link.send(MobmindWriter.encode(MobmindPing.new()).bytes)


func _note_redirect(error: MobmindError) -> MobmindError:
	if error.close == null or error.close.reason != Mobmind.CloseReason.REDIRECT:
		_redirects = 0
		return error
	_redirects += 1
	if _redirects > _MOST_REDIRECTS:
		var message := "more than %d redirects in a row" % _MOST_REDIRECTS
		return MobmindError.new(MobmindError.Kind.PROTOCOL, error.server, message, false)
	# A redirect keeps to the transport that led to it.
	var scheme := error.server.get_slice("://", 0) + "://" if "://" in error.server else ""
	_redirect = scheme + error.close.address
	return error


func _is_late(error: MobmindError) -> bool:
	var waited := _now() - _searching_since
	if _has_connected:
		return waited >= give_up_after
	# A server that asks for another try, as one does while it loads, is not dead.
	return waited >= maxf(wait_for_server, connect_timeout if error.close else 0.0)
