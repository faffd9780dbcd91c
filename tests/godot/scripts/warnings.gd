extends "checks.gd"
## This compiles every script of the project with Godot's warnings as errors, and wants types.

const _SETTINGS := "debug/gdscript/warnings/"
enum { IGNORE, WARN, ERROR }


func _initialize() -> void:
	for property in ProjectSettings.get_property_list():
		var key: String = property.name
		var is_level: bool = key.begins_with(_SETTINGS) and property.type == TYPE_INT
		if is_level and ProjectSettings.get_setting(key) == WARN:
			ProjectSettings.set_setting(key, ERROR)
	ProjectSettings.set_setting(_SETTINGS + "untyped_declaration", ERROR)
	# Add-ons are exempt by default.
	ProjectSettings.set_setting(_SETTINGS + "directory_rules", {})
	await ProjectSettings.settings_changed
	_compile_all("res://")
	finish()


func _compile_all(folder: String) -> void:
	for file in DirAccess.get_files_at(folder):
		var path := folder.path_join(file)
		# A script cannot be compiled again while it runs.
		if path.ends_with(".gd") and file not in ["warnings.gd", "checks.gd"]:
			check((load(path) as GDScript).reload(true) == OK, path + " has no warning")
	for inner in DirAccess.get_directories_at(folder):
		_compile_all(folder.path_join(inner))
