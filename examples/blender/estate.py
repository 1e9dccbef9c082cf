"""Builds the level of the last part of docs/guide.md: houses that are collection instances, with glass,
and with an add-on's property on every object.

    blender --background --factory-startup --python estate.py -- estate.glb
"""
import sys
from typing import Optional

import bpy

Vec3 = tuple[float, float, float]
Color = tuple[float, float, float, float]


def box(name: str, size: Vec3, color: Color) -> bpy.types.Mesh:
    """Returns a box in the material of that name."""
    bpy.ops.mesh.primitive_cube_add(size=1, scale=size)
    mesh = bpy.context.object.data
    bpy.data.objects.remove(bpy.context.object)
    material = bpy.data.materials.get(name) or bpy.data.materials.new(name)
    material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value, inputs["Alpha"].default_value = color, color[3]
    material.blend_method = "BLEND" if color[3] < 1 else "OPAQUE"
    mesh.materials.append(material)
    return mesh


def place(name: str, mesh: Optional[bpy.types.Mesh], at: Vec3, into: bpy.types.Collection) -> bpy.types.Object:
    thing = bpy.data.objects.new(name, mesh)
    thing.location = at
    thing["snap tool"] = 1
    into.objects.link(thing)
    return thing


bpy.ops.wm.read_factory_settings(use_empty=True)
level, house = bpy.context.collection, bpy.data.collections.new("House")
WOOD = (0.4, 0.25, 0.1, 1)
wall, pane = box("brick", (3, 3, 3), (0.6, 0.3, 0.2, 1)), box("glass", (1, 0.05, 1), (0.6, 0.8, 1, 0.3))
roof, post = box("slate", (6.4, 6.4, 0.3), (0.2, 0.2, 0.25, 1)), box("wood", (0.2, 0.2, 1), WOOD)
ground, chest = box("grass", (14, 14, 0.2), (0.2, 0.5, 0.2, 1)), box("wood", (1, 0.6, 0.6), WOOD)

place("Roof", roof, (0, 0, 3.15), house)
for x in -1.5, 1.5:
    place("Window", pane, (x, -3.05, 1.6), house)
    for y in -1.5, 1.5:
        place("Wall", wall, (x, y, 1.5), house)
for i in range(8):
    place("Post", post, (i - 3.5, -5, 0.5), house)

for i in range(40):
    x, y = i % 8 * 14, i // 8 * 14
    place("Ground", ground, (x, y, -0.1), level)
    instance = place("House", None, (x, y, 0), level)
    instance.instance_type, instance.instance_collection = "COLLECTION", house
    instance["asset_library"] = "houses"
    if i < 9:
        place("Chest", chest, (x + 5, y, 0.3), level)["loot"] = "key"

bpy.ops.export_scene.gltf(filepath=sys.argv[-1], export_extras=True)
