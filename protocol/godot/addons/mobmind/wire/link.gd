class_name MobmindLink
extends RefCounted
## This is one connection: frames over TCP, TLS or a WebSocket. It never blocks.

const _PORTS := {"": 7777, "ws": 7777, "wss": 443}
const _PREFIX_BYTES := 4
# A WebSocket's buffers are made in advance, and this holds the server's largest frame twice.
const _WEB_BUFFER_BYTES := 16 << 20
const _ADDRESS := r"^(?:(wss?)://)?(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+))(?::(\d{1,5}))?(/\S*)?$"

## A browser has no other sockets. Tests set this to try that route outside one.
static var uses_web_socket_peer := OS.has_feature("web")

var address: String
## This is set once the connection has ended. Frames that came before may still be waiting.
var failure: MobmindError

var _max_frame_bytes: int
var _tls_options: TLSOptions
var _host: String
var _port: int
var _lookup := IP.RESOLVER_INVALID_ID
var _tcp: StreamPeerTCP
var _tls: StreamPeerTLS
var _framing: MobmindWebFraming
var _web: WebSocketPeer
var _was_open := false
var _unsent: Array[PackedByteArray] = []
# These wait for the answer to a WebSocket's handshake.
var _held: Array[PackedByteArray] = []
var _received := PackedByteArray()
var _read := 0


func _init(to: String, tls_options: TLSOptions, max_frame_bytes: int) -> void:
	address = to
	_tls_options = tls_options
	_max_frame_bytes = max_frame_bytes
	var parts := RegEx.create_from_string(_ADDRESS).search(to)
	if parts == null:
		var forms := "it is not an address such as host, host:7777 or wss://host:7777"
		_fail(MobmindError.Kind.PROTOCOL, forms, false)
		return
	_host = parts.get_string(2) + parts.get_string(3)
	var scheme := parts.get_string(1)
	_port = int(parts.get_string(4)) if parts.get_string(4) else _PORTS[scheme]
	if scheme == "wss" and _tls_options == null:
		_tls_options = TLSOptions.client()
	var authority := ("[%s]:%d" if ":" in _host else "%s:%d") % [_host, _port]
	var path := parts.get_string(5)
	if uses_web_socket_peer:
		_open_web_socket("%s://%s%s" % ["wss" if _tls_options else "ws", authority, path])
		return
	_lookup = IP.resolve_hostname_queue_item(_host)
	if scheme:
		_framing = MobmindWebFraming.new(max_frame_bytes)
		_unsent.append(MobmindWebFraming.handshake(authority, path))


func send(frame: PackedByteArray) -> void:
	if _framing:
		_held.append(MobmindWebFraming.enclose(frame))
	else:
		_unsent.append(frame)
	if _was_open and failure == null:
		_flush()


## This sends what waits, and takes in what has come.
func poll() -> void:
	if failure:
		return
	if _web:
		_poll_web_socket()
	elif _tcp:
		_poll_stream()
	else:
		_poll_lookup()


## This gives the next whole frame, or an empty array.
func next_frame() -> PackedByteArray:
	if _received.size() - _read >= _PREFIX_BYTES:
		var size := _received.decode_u32(_read)
		if size > _max_frame_bytes:
			failure = null
			var hint := "is this Mobmind's port, and do both sides agree on TLS?"
			_fail(MobmindError.Kind.PROTOCOL, "a frame claims %d bytes; %s" % [size, hint], false)
		elif _received.size() - _read >= _PREFIX_BYTES + size:
			var start := _read
			_read += _PREFIX_BYTES + size
			return _received.slice(start, _read)
	if _read > 0:
		_received = _received.slice(_read)
		_read = 0
	return PackedByteArray()


func abort() -> void:
	if _lookup != IP.RESOLVER_INVALID_ID:
		IP.erase_resolve_item(_lookup)
		_lookup = IP.RESOLVER_INVALID_ID
	if _web:
		_web.close(-1)
	if _tcp:
		_tcp.disconnect_from_host()


func _fail(kind: MobmindError.Kind, message: String, retry := true) -> void:
	if failure == null:
		failure = MobmindError.new(kind, address, message, retry)


func _fail_as_cut() -> void:
	var message := "the connection was cut" if _was_open else "no server answers there"
	_fail(MobmindError.Kind.CONNECTION, message)


func _open_web_socket(url: String) -> void:
	_web = WebSocketPeer.new()
	_web.inbound_buffer_size = _WEB_BUFFER_BYTES
	_web.outbound_buffer_size = _WEB_BUFFER_BYTES
	if _web.connect_to_url(url, _tls_options) != OK:
		_fail_as_cut()


func _poll_web_socket() -> void:
	_web.poll()
	while _web.get_available_packet_count() > 0:
		_received.append_array(_web.get_packet())
	match _web.get_ready_state():
		WebSocketPeer.STATE_OPEN:
			if not _was_open and not OS.has_feature("web"):
				_web.set_no_delay(true)
			_was_open = true
			_flush()
		WebSocketPeer.STATE_CLOSED:
			_fail_as_cut()


func _poll_lookup() -> void:
	if IP.get_resolve_item_status(_lookup) == IP.RESOLVER_STATUS_WAITING:
		return
	var found := IP.get_resolve_item_addresses(_lookup)
	abort()
	# A server listens on IPv4 unless it is told otherwise, and "localhost" names both kinds.
	var older := found.filter(func(each: String) -> bool: return "." in each)
	_tcp = StreamPeerTCP.new()
	if found.is_empty() or _tcp.connect_to_host((older + found)[0], _port) != OK:
		_fail_as_cut()


func _poll_stream() -> void:
	if _tls == null:
		_tcp.poll()
		if _tcp.get_status() == StreamPeerTCP.STATUS_CONNECTING:
			return
		if _tcp.get_status() != StreamPeerTCP.STATUS_CONNECTED:
			return _fail_as_cut()
		if not _was_open:
			_tcp.set_no_delay(true)
	if _tls_options and not _poll_tls():
		return
	_was_open = true
	var stream := _stream()
	while stream.get_available_bytes() > 0:
		var bytes: PackedByteArray = stream.get_partial_data(stream.get_available_bytes())[1]
		_received.append_array(_framing.unwrap(bytes) if _framing else bytes)
		if _framing and _framing.problem:
			return _fail(MobmindError.Kind.CONNECTION, _framing.problem)
		# TLS opens one record at each poll.
		if _tls and not _poll_tls():
			return
	_flush()


## This gives whether TLS is ready for frames.
func _poll_tls() -> bool:
	if _tls == null:
		_tls = StreamPeerTLS.new()
		_tls.connect_to_stream(_tcp, _host, _tls_options)
	else:
		_tls.poll()
	var status := _tls.get_status()
	if status == StreamPeerTLS.STATUS_CONNECTED or status == StreamPeerTLS.STATUS_HANDSHAKING:
		return status == StreamPeerTLS.STATUS_CONNECTED
	if _was_open:
		_fail_as_cut()
	else:
		_fail(MobmindError.Kind.TLS, "the TLS handshake failed, or the certificate is not trusted")
	return false


func _stream() -> StreamPeer:
	return _tls as StreamPeer if _tls else _tcp


func _flush() -> void:
	if _framing and _framing.is_open:
		_unsent.append_array(_framing.replies + _held)
		_framing.replies.clear()
		_held.clear()
	while not _unsent.is_empty():
		var frame := _unsent[0]
		if _web:
			var is_full := _web.get_current_outbound_buffered_amount() > _WEB_BUFFER_BYTES >> 1
			if is_full or _web.send(frame) != OK:
				return
		else:
			var sent: int = _stream().put_partial_data(frame)[1]
			if sent < frame.size():
				_unsent[0] = frame.slice(sent)
				return
		_unsent.pop_front()
