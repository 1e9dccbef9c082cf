// Rebuilds the objects of name.unity3d from name.unity3d.json (see docs/unity.md).
//
// NOT YET TRIED IN UNITY. It is written for 2019.4 and later with the built-in
// render pipeline, and needs the package com.unity.nuget.newtonsoft-json.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using Newtonsoft.Json.Linq;
using UnityEngine;

public sealed class SceneBatchLoader
{
    const BindingFlags Internal = BindingFlags.Instance | BindingFlags.NonPublic;
    const float StepSlope = 1e30f;

    // Finds a texture that a .mu model names, such as in the game's database.
    public Func<string, string, Texture> FindTexture = (model, name) => null;
    // Gets the steps that only the game knows, such as particleEmitter and wheelCollider.
    public Action<GameObject, JToken> AddComponent = (target, step) => { };

    readonly List<Texture2D> textures = new List<Texture2D>();
    readonly List<Material> materials = new List<Material>();
    readonly List<Transform> objects = new List<Transform>();
    AssetBundle bundle;
    GameObject model;

    // Returns one object for each model in the bundle.
    public List<GameObject> Load(string path)
    {
        var document = JObject.Parse(File.ReadAllText(path + ".json"));
        if ((int)document["version"] != 1) throw new InvalidDataException(path + ".json is of another version");
        bundle = AssetBundle.LoadFromFile(path);
        var models = new List<GameObject>();
        foreach (var step in document["steps"])
        {
            switch ((string)step["type"])
            {
                case "model":
                    models.Add(model = new GameObject((string)step["name"]));
                    textures.Clear(); materials.Clear(); objects.Clear();
                    break;
                case "texture": textures.Add(LoadTexture(Path.GetDirectoryName(path), (string)step["uri"])); break;
                case "material": materials.Add(MakeMaterial(step)); break;
                case "object": objects.Add(MakeObject(step, ObjectAt(step["parent"]))); break;
                default: Add(ObjectAt(step["object"]).gameObject, step); break;
            }
        }
        bundle.Unload(false);
        return models;
    }

    void Add(GameObject target, JToken step)
    {
        switch ((string)step["type"])
        {
            case "meshRenderer":
                var places = step["instances"]?.Select(i => MakeObject(i, target.transform).gameObject) ?? new[] { target };
                foreach (var place in places) AddRenderer(place, step);
                break;
            case "staticRenderer":
                var renderer = AddRenderer(MakeObject(step, target.transform).gameObject, step);
                // Unity has no public call for this.
                typeof(Renderer).GetMethod("SetStaticBatchInfo", Internal)
                    .Invoke(renderer, new object[] { (int)step["firstSubMesh"], (int)step["subMeshCount"] });
                typeof(Renderer).GetProperty("staticBatchRootTransform", Internal).SetValue(renderer, target.transform);
                renderer.enabled = false;
                renderer.enabled = true;
                break;
            case "skinnedMeshRenderer":
                var skinned = Configure(target.AddComponent<SkinnedMeshRenderer>(), step);
                skinned.sharedMesh = MeshOf(step);
                skinned.bones = Items(step["joints"]).Select(ObjectAt).ToArray();
                if (step["rootBone"] != null) skinned.rootBone = ObjectAt(step["rootBone"]);
                skinned.updateWhenOffscreen = true; // Its bounds then follow the bones.
                var shape = 0;
                foreach (var weight in Items(step["blendShapeWeights"])) skinned.SetBlendShapeWeight(shape++, (float)weight);
                break;
            case "meshFilter": target.AddComponent<MeshFilter>().sharedMesh = MeshOf(step); break;
            case "meshCollider":
                var hull = target.AddComponent<MeshCollider>();
                (hull.sharedMesh, hull.convex, hull.isTrigger) = (MeshOf(step), (bool)step["convex"], (bool)step["isTrigger"]);
                break;
            case "boxCollider":
                var box = target.AddComponent<BoxCollider>();
                (box.center, box.size, box.isTrigger) = (Vector(step["center"]), Vector(step["size"]), (bool)step["isTrigger"]);
                break;
            case "sphereCollider":
                var ball = target.AddComponent<SphereCollider>();
                (ball.center, ball.radius, ball.isTrigger) = (Vector(step["center"]), (float)step["radius"], (bool)step["isTrigger"]);
                break;
            case "capsuleCollider":
                var capsule = target.AddComponent<CapsuleCollider>();
                (capsule.center, capsule.radius, capsule.isTrigger) = (Vector(step["center"]), (float)step["radius"], (bool)step["isTrigger"]);
                (capsule.height, capsule.direction) = ((float)step["height"], (int)step["direction"]);
                break;
            case "light":
                var light = Facing(target, step).AddComponent<Light>();
                (light.type, light.color, light.intensity) = ((LightType)(int)step["kind"], (Color)Vector(step["color"]), (float)step["intensity"]);
                (light.range, light.spotAngle, light.cullingMask) = ((float)step["range"], (float)step["spotAngle"], Mask(step));
                break;
            case "camera":
                var camera = Facing(target, step).AddComponent<Camera>();
                (camera.nearClipPlane, camera.farClipPlane, camera.cullingMask) = ((float)step["near"], (float)step["far"], Mask(step));
                (camera.orthographic, camera.orthographicSize) = ((bool)step["orthographic"], (float?)step["orthographicSize"] ?? 5);
                (camera.fieldOfView, camera.enabled) = ((float?)step["fieldOfView"] ?? 60, false);
                break;
            case "animation":
                var animation = target.AddComponent<Animation>();
                foreach (var clip in Items(step["clips"])) animation.AddClip(MakeClip(clip), (string)clip["name"]);
                animation.clip = animation.GetClip((string)step["defaultClip"] ?? "");
                if ((bool?)step["playAutomatically"] == true) animation.Play();
                break;
            default: AddComponent(target, step); break;
        }
    }

    static Transform MakeObject(JToken step, Transform parent)
    {
        var made = new GameObject((string)step["name"] ?? parent.name) { layer = (int?)step["layer"] ?? 0 };
        var transform = made.transform;
        transform.SetParent(parent, false);
        if (step["position"] != null) transform.localPosition = Vector(step["position"]);
        if (step["rotation"] is JArray q) transform.localRotation = new Quaternion((float)q[0], (float)q[1], (float)q[2], (float)q[3]);
        if (step["scale"] != null) transform.localScale = Vector(step["scale"]);
        try { made.tag = (string)step["tag"] ?? made.tag; }
        catch (UnityException undefined) { Debug.LogWarning(undefined.Message); }
        made.SetActive((bool?)step["inactive"] != true);
        return transform;
    }

    // glTF's lights and cameras look the other way than Unity's.
    static GameObject Facing(GameObject target, JToken step) => (bool?)step["fromGltf"] == true
        ? MakeObject(JObject.Parse("{\"rotation\":[0,1,0,0]}"), target.transform).gameObject
        : target;

    Renderer AddRenderer(GameObject target, JToken step)
    {
        target.AddComponent<MeshFilter>().sharedMesh = MeshOf(step);
        return Configure(target.AddComponent<MeshRenderer>(), step);
    }

    T Configure<T>(T renderer, JToken step) where T : Renderer
    {
        renderer.sharedMaterials = step["materials"].Select(i => (int)i < 0 ? DefaultMaterial : materials[(int)i]).ToArray();
        renderer.receiveShadows = (bool?)step["receiveShadows"] != false;
        if ((bool?)step["castShadows"] == false) renderer.shadowCastingMode = UnityEngine.Rendering.ShadowCastingMode.Off;
        return renderer;
    }

    Material defaultMaterial;
    Material DefaultMaterial => defaultMaterial ?? (defaultMaterial = new Material(Shader.Find("Standard")));

    Mesh MeshOf(JToken step)
    {
        var mesh = step["mesh"] == null ? null : bundle.LoadAsset<Mesh>((string)step["mesh"]);
        if (mesh != null && step["materials"] != null && !mesh.HasVertexAttribute(UnityEngine.Rendering.VertexAttribute.Normal)) mesh.RecalculateNormals();
        return mesh;
    }

    static Texture2D LoadTexture(string folder, string uri)
    {
        var file = Path.Combine(folder, Path.GetFileName(Uri.UnescapeDataString(uri)));
        var texture = new Texture2D(2, 2);
        return File.Exists(file) && texture.LoadImage(File.ReadAllBytes(file)) ? texture : null;
    }

    // Cut-out, blended, normal-mapped and emissive materials also need their shader's keywords set.
    Material MakeMaterial(JToken step)
    {
        var material = new Material(Shader.Find((string)step["shader"]) ?? Shader.Find("Standard")) { name = (string)step["name"] };
        foreach (var property in Items(step["properties"]))
        {
            var name = (string)property["name"];
            if (property["color"] != null) material.SetColor(name, Vector(property["color"]));
            if (property["vector"] != null) material.SetVector(name, Vector(property["vector"]));
            if (property["float"] != null) material.SetFloat(name, (float)property["float"]);
            if (property["texture"] == null) continue;
            material.SetTexture(name, property["image"] != null ? textures[(int)property["image"]] : FindTexture(model.name, (string)property["texture"]));
            material.SetTextureScale(name, Vector(property["scale"]));
            material.SetTextureOffset(name, Vector(property["offset"]));
        }
        return material;
    }

    static AnimationClip MakeClip(JToken source)
    {
        Type[] targets = { typeof(Transform), typeof(Material), typeof(Light), null, typeof(SkinnedMeshRenderer) };
        var clip = new AnimationClip { legacy = true, wrapMode = (WrapMode)((int?)source["wrapMode"] ?? 0) };
        foreach (var curve in Items(source["curves"]))
        {
            var k = Items(curve["keys"]).Select(n => Math.Abs((float)n) > StepSlope ? float.PositiveInfinity : (float)n).ToArray();
            var keys = Enumerable.Range(0, k.Length / 5).Select(i => new Keyframe(k[5 * i], k[5 * i + 1], k[5 * i + 2], k[5 * i + 3]));
            if (targets.ElementAtOrDefault((int)curve["target"]) is Type target)
                clip.SetCurve((string)curve["path"], target, (string)curve["property"], new AnimationCurve(keys.ToArray()));
        }
        return clip;
    }

    Transform ObjectAt(JToken number) => (int)number < 0 ? model.transform : objects[(int)number];
    static IEnumerable<JToken> Items(JToken list) => list as JArray ?? new JArray();
    static int Mask(JToken step) => unchecked((int)((uint?)step["cullingMask"] ?? uint.MaxValue));

    static Vector4 Vector(JToken list)
    {
        var vector = Vector4.zero;
        for (var i = 0; i < list.Count(); i++) vector[i] = (float)list[i];
        return vector;
    }
}
