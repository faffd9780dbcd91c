@tool
class_name MobmindToml
extends RefCounted
## This writes the tables of a world file.


## The extra text follows the keys as it is.
static func table(header: String, keys: Dictionary, extra := "") -> String:
	var lines: PackedStringArray = [header]
	for key: String in keys:
		lines.append("%s = %s" % [key, value_of(keys[key])])
	if extra.strip_edges():
		lines.append(extra.strip_edges())
	return "\n".join(lines) + "\n"


static func value_of(value: Variant) -> String:
	match typeof(value):
		TYPE_VECTOR3:
			return value_of([value.x, value.y, value.z])
		TYPE_ARRAY:
			return "[%s]" % ", ".join(value.map(value_of))
		TYPE_FLOAT:
			return String.num(value, 4)
	# JSON writes text, whole numbers and flags as TOML does.
	return JSON.stringify(value)
