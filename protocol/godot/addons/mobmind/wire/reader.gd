class_name MobmindReader
extends RefCounted
## This finds the parts of one FlatBuffer for the generated messages. A place of 0 means absent.
##
## GDScript has no exceptions, so bad bytes set [member failed] and read as absent from then on.

# Offsets can share their targets, so a small frame can stand for a vast message.
const _MOST_EXPANSION := 64

var bytes: PackedByteArray
var failed := false

var _size: int
var _budget: int


## The frame has its size prefix. This gives null if it is not a message.
static func decode(frame: PackedByteArray) -> MobmindServerMessage:
	var reader := new()
	# A damaged field at the very end then reads zeros, which saves a check for each field.
	reader.bytes = frame + PackedByteArray([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])
	reader._size = frame.size()
	reader._budget = _MOST_EXPANSION * frame.size()
	var message := MobmindServerMessage.read(reader, reader.follow(4))
	return null if reader.failed else message


func follow(pointer: int) -> int:
	return pointer + bytes.decode_u32(pointer) if _holds(pointer, 4) else 0


## This gives the place of each of a table's first fields.
func fields(table: int, count: int) -> PackedInt64Array:
	var places := PackedInt64Array()
	places.resize(count)
	if not _holds(table, 4):
		return places
	var vtable := table - bytes.decode_s32(table)
	if not _holds(vtable, 4):
		return places
	var vtable_size := bytes.decode_u16(vtable)
	var table_size := bytes.decode_u16(vtable + 2)
	if not (_holds(vtable, vtable_size) and _holds(table, table_size)):
		return places
	for slot in mini(count, (vtable_size - 4) >> 1):
		var offset := bytes.decode_u16(vtable + 4 + 2 * slot)
		if offset >= table_size:
			failed = true
		elif offset > 0:
			places[slot] = table + offset
	return places


## This gives the place of each item of a vector.
func items(pointer: int, size: int) -> Array:
	if pointer == 0:
		return []
	var start := follow(pointer)
	var length := size * bytes.decode_u32(start) if _holds(start, 4) else 0
	return range(start + 4, start + 4 + length, size) if _holds(start + 4, length) else []


func text(pointer: int) -> String:
	var start := follow(pointer)
	var length := bytes.decode_u32(start) if _holds(start, 4) else 0
	if not _holds(start + 4, length):
		return ""
	return bytes.slice(start + 4, start + 4 + length).get_string_from_utf8()


func point(at: int) -> Vector3:
	return Vector3(bytes.decode_float(at), bytes.decode_float(at + 4), bytes.decode_float(at + 8))


func _holds(start: int, length: int) -> bool:
	_budget -= length
	failed = failed or start < 4 or start + length > _size or _budget < 0
	return not failed
