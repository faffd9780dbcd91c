class_name MobmindWriter
extends RefCounted
## This builds one frame for the generated messages. It writes from front to back, so a table comes
## before all that it points to.

## This is the frame, with its size prefix.
var bytes := PackedByteArray()
## This names a field that cannot hold its value. The frame must then not be sent.
var error := ""

var _vtable: int
var _table: int


static func encode(body: MobmindMessage) -> MobmindWriter:
	var writer := new()
	writer._grow(8, 4)
	writer.link(4, MobmindClientMessage.new(body).write(writer))
	writer._grow(0, 4)
	writer.bytes.encode_u32(0, writer.bytes.size() - 4)
	return writer


func start_table(slots: int) -> int:
	_vtable = _grow(4 + 2 * slots, 2)
	bytes.encode_u16(_vtable, 4 + 2 * slots)
	_table = _grow(4, 4)
	bytes.encode_s32(_table, _table - _vtable)
	return _table


## This makes room for a field in the table that is open, and gives its place.
func add_field(slot: int, size: int) -> int:
	var at := _grow(size, 4 if size == 12 else size)
	bytes.encode_u16(_vtable + 4 + 2 * slot, at - _table)
	return at


func end_table(table: int) -> void:
	bytes.encode_u16(_vtable + 2, bytes.size() - table)


func link(pointer: int, target: int) -> void:
	bytes.encode_u32(pointer, target - pointer)


## This makes room for a vector, and gives the place of its first item.
func vector(pointer: int, count: int, size: int) -> int:
	_grow(4, 4)
	var first := _grow(count * size, 8 if size == 8 else 4)
	bytes.encode_u32(first - 4, count)
	link(pointer, first - 4)
	return first


func text(value: String) -> int:
	var utf8 := value.to_utf8_buffer()
	var at := _grow(4, 4)
	bytes.encode_u32(at, utf8.size())
	bytes.append_array(utf8)
	bytes.append(0)
	return at


## The bits are negative for a signed field.
func put_int(at: int, value: int, bits: int, field: String) -> void:
	if bits == 64:
		bytes.encode_u64(at, value)
		return
	var least := -(1 << (-bits - 1)) if bits < 0 else 0
	var most := least + (1 << absi(bits)) - 1
	if value < least or value > most:
		error = "%s: must be from %d to %d" % [field, least, most]
	for index in absi(bits) >> 3:
		bytes[at + index] = (value >> (8 * index)) & 0xff


func put_float(at: int, value: float) -> void:
	bytes.encode_float(at, value)


func put_point(at: int, value: Vector3) -> void:
	for axis in 3:
		bytes.encode_float(at + 4 * axis, value[axis])


func kind_in(kinds: Array, body: MobmindMessage, field: String) -> int:
	var kind := kinds.find(body.get_script()) if body else -1
	if kind < 1:
		error = "%s: cannot be this kind of message" % field
	return maxi(kind, 0)


func _grow(size: int, alignment: int) -> int:
	var at := bytes.size() + posmod(-bytes.size(), alignment)
	bytes.resize(at + size)
	return at
