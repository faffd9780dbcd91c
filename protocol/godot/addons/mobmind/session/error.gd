class_name MobmindError
extends RefCounted
## This is why a connection could not be made, or has ended.

enum Kind { CONNECTION, TLS, PROTOCOL, CLOSED, TOKEN, VERSION }

var kind: Kind
var server: String
var message: String
## This says whether another attempt may succeed.
var retry: bool
## This is the server's last message, if it sent one.
var close: MobmindClose


func _init(of_kind: Kind, at_server: String, text: String, may_retry := true) -> void:
	kind = of_kind
	server = at_server
	message = text
	retry = may_retry


static func closed_by(at_server: String, farewell: MobmindClose) -> MobmindError:
	var error := new(Kind.CLOSED, at_server, farewell.message, farewell.retry)
	error.close = farewell
	match farewell.reason:
		Mobmind.CloseReason.BAD_TOKEN, Mobmind.CloseReason.TOKEN_EXPIRED:
			error.kind = Kind.TOKEN
		Mobmind.CloseReason.FORBIDDEN:
			error.kind = Kind.TOKEN
		Mobmind.CloseReason.UNSUPPORTED_VERSION:
			error.kind = Kind.VERSION
	return error


func _to_string() -> String:
	return "%s: %s" % [server, message]
