"""Runs inside Blender: builds a small yard, and exports it in every way that the manual names.

Usage: blender --background --factory-startup --python blender_yard.py -- FOLDER
"""

import math
import sys

import bpy

Point = tuple[float, float, float]


def add_empty(name: str, at: Point, parent: bpy.types.Object | None = None) -> bpy.types.Object:
    bpy.ops.object.empty_add(location=at)
    empty = bpy.context.object
    empty.name = name
    empty.parent = parent
    return empty


def add_ground(name: str, at: Point, scale: Point) -> bpy.types.Object:
    bpy.ops.mesh.primitive_plane_add(size=10, location=at)
    ground = bpy.context.object
    ground.name = name
    ground.scale = scale
    ground.data.materials.append(bpy.data.materials.new("stone"))
    return ground


def export_obj(folder: str) -> None:
    bpy.ops.wm.obj_export(filepath=f"{folder}/yard.obj")
    bpy.ops.wm.obj_export(filepath=f"{folder}/z-up.obj", forward_axis="Y", up_axis="Z")


def export_gltf(folder: str) -> None:
    for name, form in [
        ("yard.glb", "GLB"),
        ("separate files.gltf", "GLTF_SEPARATE"),
        ("embedded.gltf", "GLTF_EMBEDDED"),
    ]:
        bpy.ops.export_scene.gltf(
            filepath=f"{folder}/{name}", export_format=form, export_apply=True, export_extras=True
        )


def main(folder: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    # Blender's (x, y, z) is the world's (x, z, -y), so the yard spans 20 by 10 m from the origin.
    add_ground("West", (5, -5, 0), (1, 1, 1))
    east = add_ground("East", (15, -5, 0), (1, 1, 1))
    # The wall is mirrored, and a modifier gives it its length of 6 m.
    bpy.ops.mesh.primitive_cube_add(size=1, location=(10, -4.5, 1.5))
    wall = bpy.context.object
    wall.scale = (-1, 3, 3)
    wall.modifiers.new("Twice", "ARRAY").relative_offset_displace = (0, 1, 0)
    wall.data.materials.append(bpy.data.materials.new("brick"))
    export_obj(folder)

    # A new material shows both sides, so a designer cannot see that this half is upside down.
    east.rotation_euler = (math.pi, 0, 0)
    ghoul = add_empty("mob:ghoul", (2, -3, 0))
    ghoul.rotation_euler = (0, 0, math.pi / 2)
    ghoul["id"] = 7
    copy = add_empty("mob:ghoul", (4, -8, 0))
    copy["id"] = 8
    copy["route"] = "gate"
    route = add_empty("route:gate", (0, 0, 0))
    add_empty("02", (18, -8, 0), route)
    add_empty("01", (6, -8, 0), route)
    add_empty("door:3", (15, -2, 1))
    export_gltf(folder)


main(sys.argv[sys.argv.index("--") + 1])
