class_name MobmindMessage
extends RefCounted
## This is the base of every event, command, request and answer.


## This appends the message's table, and gives its place. Only what a client sends overrides it.
func write(_writer: MobmindWriter) -> int:
	return 0
