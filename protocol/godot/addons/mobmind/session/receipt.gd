class_name MobmindReceipt
extends RefCounted
## This is what becomes of a command or a request.

## A lost command may or may not have been applied. A refused one has changed nothing.
enum Status { PENDING, DONE, REFUSED, LOST }

signal settled

var status := Status.PENDING
var refusal := Mobmind.Refusal.NONE
var message := ""
var tick := 0
## This is the mob that a spawn made.
var id := 0
## This is a request's answer, such as a [MobmindWhyAnswer].
var answer: MobmindMessage
## These are the entries that a [MobmindSetPlayers] with [code]each_alone[/code] left out.
var refused: Array[MobmindRefusedEntry] = []

## These three belong to the outbox.
var body: MobmindMessage
var world := ""
var sequence := 0


## Await this. Unlike [signal settled], it also returns if it is settled already.
func wait() -> MobmindReceipt:
	if status == Status.PENDING:
		await settled
	return self


func settle(new_status: Status, text := "", why := Mobmind.Refusal.NONE) -> void:
	if status != Status.PENDING:
		return
	status = new_status
	message = text
	refusal = why
	settled.emit()
