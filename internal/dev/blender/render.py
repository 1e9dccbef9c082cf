"""Renders the jobs on standard input into the folder that the last argument names, as JOB-VIEW.png."""

import json
import math
import sys

import bpy
import numpy
from mathutils import Matrix, Vector

HEIGHT = 135
UNLIMITED = 1e8

# The importer of Blender 3.4 uses this name, which NumPy 1.24 lacks.
numpy.bool = bool


def from_gltf(vector: list[float]) -> Vector:
    x, y, z = vector
    return Vector((x, -z, y))


def add(data: bpy.types.ID) -> bpy.types.Object:
    added = bpy.data.objects.new(data.name, data)
    bpy.context.scene.collection.objects.link(added)
    return added


def set_up(scene: bpy.types.Scene) -> None:
    """Direct light without shadows needs few samples, and Cycles needs no display."""
    scene.render.engine = "CYCLES"
    scene.render.dither_intensity = 0
    scene.render.image_settings.color_mode = "RGB"
    scene.view_settings.view_transform = "Standard"
    scene.world = None
    scene.cycles.samples = 2
    scene.cycles.max_bounces = 0
    scene.cycles.use_denoising = False
    for towards, energy in ([1, 3, 2], 3), ([-2, -1, -3], 1.5):
        sun = add(bpy.data.lights.new("Sun", "SUN"))
        sun.rotation_euler = from_gltf(towards).to_track_quat("Z", "Y").to_euler()
        sun.data.energy = energy
        sun.data.angle = 0
        sun.data.cycles.cast_shadow = False
    scene.camera = add(bpy.data.cameras.new("Camera"))


def aim(scene: bpy.types.Scene, view: dict) -> None:
    back = -from_gltf(view["forward"]).normalized()
    right = from_gltf(view["up"]).cross(back).normalized()
    rotation = Matrix((right, back.cross(right), back)).transposed()
    scene.camera.matrix_world = Matrix.LocRotScale(from_gltf(view["position"]), rotation, None)
    lens = scene.camera.data
    lens.sensor_fit = "VERTICAL"
    lens.angle_y = math.radians(view["fov"])
    lens.clip_start = view["near"]
    lens.clip_end = view["far"] or UNLIMITED
    scene.render.resolution_x = round(HEIGHT * view["aspect"])
    scene.render.resolution_y = HEIGHT


def main() -> None:
    scene = bpy.context.scene
    bpy.data.batch_remove(list(bpy.data.objects))
    set_up(scene)
    own = set(bpy.data.objects)
    for i, job in enumerate(json.load(sys.stdin)):
        bpy.ops.import_scene.gltf(filepath=job["file"])
        for k, view in enumerate(job["views"]):
            aim(scene, view)
            scene.render.filepath = f"{sys.argv[-1]}/{i}-{k}.png"
            bpy.ops.render.render(write_still=True)
        bpy.data.batch_remove(set(bpy.data.objects) - own)


main()
