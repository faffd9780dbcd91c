class_name MobmindWebFraming
extends RefCounted
## This is a client's side of the WebSocket protocol, over bytes.
##
## Outside a browser, Godot's WebSocketPeer drops the messages that arrive together with the end of
## the connection. Those are the server's refusals and redirects, so it cannot be used there.

const _BINARY := 0x2
const _CLOSE := 0x8
const _PING := 0x9
const _PONG := 0xa
const _MOST_HEADER_BYTES := 16384

## The other side has accepted the handshake.
var is_open := false
## This says why nothing more will come.
var problem := ""
## These are the answers to pings, which the caller must send.
var replies: Array[PackedByteArray] = []

var _max_frame_bytes: int
var _unread := PackedByteArray()


func _init(max_frame_bytes: int) -> void:
	_max_frame_bytes = max_frame_bytes


static func handshake(authority: String, path: String) -> PackedByteArray:
	var lines := [
		"GET %s HTTP/1.1" % (path if path else "/"),
		"Host: " + authority,
		"Upgrade: websocket",
		"Connection: Upgrade",
		"Sec-WebSocket-Version: 13",
		"Sec-WebSocket-Key: " + Marshalls.raw_to_base64(Crypto.new().generate_random_bytes(16)),
	]
	return ("\r\n".join(lines) + "\r\n\r\n").to_utf8_buffer()


static func enclose(payload: PackedByteArray, opcode := _BINARY) -> PackedByteArray:
	var size := payload.size()
	var size_bytes := 0 if size < 126 else 2 if size < 65536 else 8
	var frame := PackedByteArray([0x80 | opcode, 0x80 | {0: size, 2: 126, 8: 127}[size_bytes]])
	for index in range(size_bytes - 1, -1, -1):
		frame.append((size >> (8 * index)) & 0xff)
	# A mask protects proxies from a page's scripts, and there are none here. Zeros change nothing.
	return frame + PackedByteArray([0, 0, 0, 0]) + payload


## This gives the payloads that these bytes complete, joined together.
func unwrap(bytes: PackedByteArray) -> PackedByteArray:
	_unread.append_array(bytes)
	var payloads := PackedByteArray()
	var at := 0 if is_open else _pass_handshake()
	while is_open and problem.is_empty() and _unread.size() - at >= 2:
		var size := _unread[at + 1] & 0x7f
		var start: int = at + 2 + {126: 2, 127: 8}.get(size, 0)
		if start > _unread.size():
			break
		for index in range(at + 2, start):
			size = _unread[index] | (size << 8 if index > at + 2 else 0)
		if size < 0 or size > _max_frame_bytes + 4:
			problem = "a WebSocket frame claims %d bytes" % size
		if problem or start + size > _unread.size():
			break
		_take(_unread[at] & 0xf, _unread.slice(start, start + size), payloads)
		at = start + size
	if at > 0:
		_unread = _unread.slice(at)
	return payloads


func _take(opcode: int, payload: PackedByteArray, payloads: PackedByteArray) -> void:
	if opcode <= _BINARY:
		payloads.append_array(payload)
	elif opcode == _PING:
		replies.append(MobmindWebFraming.enclose(payload, _PONG))
	elif opcode == _CLOSE:
		problem = "the connection was cut"


## This gives the size of the answer to the handshake, or 0 until it is whole.
func _pass_handshake() -> int:
	var text := _unread.slice(0, _MOST_HEADER_BYTES).get_string_from_ascii()
	var end := text.find("\r\n\r\n")
	is_open = end >= 0 and text.get_slice(" ", 1) == "101"
	if not is_open and (end >= 0 or _unread.size() > _MOST_HEADER_BYTES):
		problem = "the WebSocket was refused: " + text.get_slice("\r\n", 0).left(80)
	return end + 4 if is_open else 0
