"""Builds the level of docs/guide.md, and exports it as the guide does.

    blender --background --factory-startup --python manor.py -- manor.glb
"""
import json
import sys
from typing import Optional

import bpy

Vec3 = tuple[float, float, float]
CELLS = 8  # along each side of a lightmap atlas


def box(name: str, size: Vec3, color: tuple[float, float, float, float]) -> bpy.types.Mesh:
    """Returns a box with a lightmap UV map, in the material of that name."""
    bpy.ops.mesh.primitive_cube_add(size=1, scale=size)
    mesh = bpy.context.object.data
    bpy.data.objects.remove(bpy.context.object)
    mesh.uv_layers.new(name="Lightmap")
    material = bpy.data.materials.get(name) or bpy.data.materials.new(name)
    material.diffuse_color = color
    material.blend_method = "BLEND" if color[3] < 1 else "OPAQUE"
    mesh.materials.append(material)
    return mesh


def place(name: str, mesh: Optional[bpy.types.Mesh], at: Vec3, parent: Optional[bpy.types.Object] = None) -> bpy.types.Object:
    thing = bpy.data.objects.new(name, mesh)
    thing.location, thing.parent = at, parent
    bpy.context.collection.objects.link(thing)
    return thing


def room(name: str, x: float, atlas: int) -> None:
    """Adds a zone of 8 by 8 metres, with a floor and two walls that share one lightmap."""
    zone = place(name, None, (x + 4, 4, 1.5))
    zone.empty_display_type, zone.scale = "CUBE", (4, 4, 2)
    zone["scenebatch.zone"] = True
    pieces = [place("Floor", tile, (x + 1 + i % 4 * 2, 1 + i // 4 * 2, -0.1)) for i in range(16)]
    pieces += [place("Wall", wall, (x + 1 + i % 4 * 2, 0.1 + i // 4 * 7.8, 1.5)) for i in range(8)]
    for i, piece in enumerate(pieces):
        piece["scenebatch.lightmap"] = json.dumps(
            {"index": atlas, "scale": [1 / CELLS, 1 / CELLS], "offset": [i % CELLS / CELLS, i // CELLS / CELLS]})
    for i in range(3):
        place("Crate", crate, (x + 1 + i, 7, 0.4))


bpy.ops.wm.read_factory_settings(use_empty=True)
STONE, WOOD = (0.6, 0.6, 0.55, 1), (0.4, 0.25, 0.1, 1)
tile, wall, statue = box("stone", (2, 2, 0.2), STONE), box("stone", (2, 0.2, 3), STONE), box("stone", (0.6, 0.6, 2), STONE)
crate, leaf = box("wood", (0.8, 0.8, 0.8), WOOD), box("wood", (0.1, 1, 2), WOOD)
handle = box("brass", (0.1, 0.1, 0.1), (0.8, 0.6, 0.2, 1))
room("Hall", 0, atlas=0)
room("Kitchen", 8, atlas=1)

doors = [place("Door_Front", leaf, (0, 4, 1)), place("Door_Kitchen", leaf, (8, 4, 1))]
for door in doors:
    place("Handle", handle, (0.1, 0.4, 0), door)
    place("Knocker", handle, (0.1, 0, 0.5), door)
for frame, angle in (1, 0.0), (24, 1.5):
    doors[0].rotation_euler.z = angle
    doors[0].keyframe_insert("rotation_euler", frame=frame)
doors[0].animation_data.action.name = "Open"

place("Statue_LOD0", statue, (4, 6, 1)).modifiers.new("Detail", "SUBSURF")
place("Statue_LOD1", statue, (4, 6, 1))
place("Statue-colonly", statue, (4, 6, 1))
place("Chest", crate, (14, 2, 0.4))["loot"] = "key"
place("Window", box("glass", (0.05, 2, 1), (0.6, 0.8, 1, 0.3)), (16, 4, 1.5))
place("Spawn", None, (1, 4, 0))
for x in 10, 12:
    place("Barrel", crate, (x, 1, 0.4))["paint_tool_layer"] = 3

bpy.ops.export_scene.gltf(filepath=sys.argv[-1], export_extras=True, export_apply=True)
