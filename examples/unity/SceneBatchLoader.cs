// Rebuilds the objects of name.unity3d from name.unity3d.json (see docs/unity.md):
//
//     List<GameObject> models = await new SceneBatchLoader().LoadAsync(path);
//
// NOT YET TRIED IN UNITY. It is written for 2019.4.18 and later with the built-in
// render pipeline, and needs the package com.unity.nuget.newtonsoft-json.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;
using UnityEngine;
using UnityEngine.Rendering;
using Debug = UnityEngine.Debug;

public sealed class SceneBatchLoader
{
    // Finds a texture that a .mu model names, given the model, the name, and whether it is
    // a normal map. In KSP, pass that flag on to GameDatabase.GetTexture.
    public Func<string, string, bool, Texture> FindTexture = (model, name, normalMap) => null;
    // Gets the steps that only the game knows, such as particleEmitter and wheelCollider.
    public Action<GameObject, JToken> AddComponent = (target, step) => { };
    // How long to build objects before letting a frame pass.
    public TimeSpan TimePerFrame = TimeSpan.FromMilliseconds(4);

    // Returns one object for each model in the bundle. Call it on the main thread.
    // The models stay inactive until all are whole, and a failure leaves nothing behind.
    public async Task<List<GameObject>> LoadAsync(string path)
    {
        var document = await Task.Run(() => JObject.Parse(File.ReadAllText(path + ".json")));
        if ((int?)document["version"] != 1) throw new InvalidDataException(path + ".json is of another version");
        var bundle = (await Completion(AssetBundle.LoadFromFileAsync(path))).assetBundle;
        if (bundle == null) throw new InvalidDataException(path + " cannot be loaded");
        var builder = new Builder(this, Path.GetDirectoryName(path));
        try
        {
            await builder.LoadMeshes(bundle, document["steps"]);
            await builder.Follow(document["steps"]);
        }
        catch
        {
            builder.DestroyAll();
            bundle.Unload(true);
            throw;
        }
        bundle.Unload(false);
        foreach (var model in builder.Models) model.SetActive(true);
        return builder.Models;
    }

    static Task<T> Completion<T>(T operation) where T : AsyncOperation
    {
        var completion = new TaskCompletionSource<T>();
        operation.completed += done => completion.SetResult(operation);
        return completion.Task;
    }

    // The state of one load.
    sealed class Builder
    {
        public readonly List<GameObject> Models = new List<GameObject>();

        readonly SceneBatchLoader loader;
        readonly string folder;
        readonly Dictionary<string, Mesh> meshes = new Dictionary<string, Mesh>();
        readonly Dictionary<string, Texture2D> colorTextures = new Dictionary<string, Texture2D>();
        readonly Dictionary<string, Texture2D> linearTextures = new Dictionary<string, Texture2D>();
        readonly List<UnityEngine.Object> assets = new List<UnityEngine.Object>();
        Material defaultMaterial;

        // What the current model's steps refer to by number.
        readonly List<string> images = new List<string>();
        readonly List<Material> materials = new List<Material>();
        readonly List<Transform> objects = new List<Transform>();

        public Builder(SceneBatchLoader loader, string folder)
        {
            this.loader = loader;
            this.folder = folder;
        }

        GameObject Model => Models[Models.Count - 1];

        public async Task LoadMeshes(AssetBundle bundle, JToken steps)
        {
            var keys = steps.Select(step => (string)step["mesh"]).Where(key => key != null).Distinct().ToArray();
            var requests = await Task.WhenAll(keys.Select(key => Completion(bundle.LoadAssetAsync<Mesh>(key))));
            for (var i = 0; i < keys.Length; i++)
            {
                if (requests[i].asset == null) throw new InvalidDataException("the bundle has no mesh " + keys[i]);
                meshes[keys[i]] = (Mesh)requests[i].asset;
            }
        }

        public async Task Follow(JToken steps)
        {
            var clock = Stopwatch.StartNew();
            foreach (var step in steps)
            {
                switch ((string)step["type"])
                {
                    case "model": StartModel(step); break;
                    case "texture": images.Add(Path.GetFileName(Uri.UnescapeDataString((string)step["uri"]))); break;
                    case "material": materials.Add(await MakeMaterial(step)); break;
                    case "object": objects.Add(MakeObject(step, ObjectAt(step["parent"])).transform); break;
                    default: await Add(ObjectAt(step["object"]).gameObject, step); break;
                }
                if (clock.Elapsed < loader.TimePerFrame) continue;
                await Task.Yield();
                clock.Restart();
            }
        }

        public void DestroyAll()
        {
            foreach (var made in assets.Concat(Models)) UnityEngine.Object.Destroy(made);
        }

        void StartModel(JToken step)
        {
            Models.Add(new GameObject((string)step["name"]));
            Model.SetActive(false);
            images.Clear();
            materials.Clear();
            objects.Clear();
        }

        async Task Add(GameObject target, JToken step)
        {
            switch ((string)step["type"])
            {
                case "meshRenderer":
                    if (step["instances"] == null) await AddMeshRenderer(target, step);
                    foreach (var instance in Items(step["instances"]))
                        await AddMeshRenderer(MakeObject(instance, target.transform), step);
                    break;
                case "staticRenderer":
                    JoinBatch(await AddMeshRenderer(MakeObject(step, target.transform), step), target.transform, step);
                    break;
                case "skinnedMeshRenderer": await AddSkinnedRenderer(target, step); break;
                case "meshFilter": target.AddComponent<MeshFilter>().sharedMesh = MeshOf(step); break;
                case "meshCollider": AddMeshCollider(target, MeshOf(step), step); break;
                case "boxCollider": AddBoxCollider(target, step); break;
                case "sphereCollider": AddSphereCollider(target, step); break;
                case "capsuleCollider": AddCapsuleCollider(target, step); break;
                case "light": AddLight(target, step); break;
                case "camera": AddCamera(target, step); break;
                case "animation": AddAnimation(target, step); break;
                default: loader.AddComponent(target, step); break;
            }
        }

        async Task<Renderer> AddMeshRenderer(GameObject target, JToken step)
        {
            target.AddComponent<MeshFilter>().sharedMesh = WithNormals(MeshOf(step));
            var renderer = target.AddComponent<MeshRenderer>();
            await Configure(renderer, step);
            return renderer;
        }

        async Task AddSkinnedRenderer(GameObject target, JToken step)
        {
            var renderer = target.AddComponent<SkinnedMeshRenderer>();
            renderer.sharedMesh = WithNormals(MeshOf(step));
            renderer.bones = Items(step["joints"]).Select(ObjectAt).ToArray();
            renderer.quality = (SkinQuality)((int?)step["quality"] ?? 0);
            renderer.updateWhenOffscreen = IsSet(step, "updateWhenOffscreen");
            // Bounds are in the space of the root bone. A .mu model names none, so its own are in the renderer's.
            if (step["size"] != null)
            {
                renderer.localBounds = new Bounds(Vector(step["center"]), Vector(step["size"]));
            }
            else if (step["reach"] != null)
            {
                renderer.rootBone = ObjectAt(step["reach"]["object"]);
                renderer.localBounds = new Bounds(Vector3.zero, Vector3.one * (2 * (float)step["reach"]["radius"]));
            }
            else
            {
                renderer.updateWhenOffscreen = true; // Without stored bounds, Unity must find them in every frame.
            }
            var shape = 0;
            foreach (var weight in Items(step["blendShapeWeights"]))
                renderer.SetBlendShapeWeight(shape++, (float)weight);
            await Configure(renderer, step);
        }

        async Task Configure(Renderer renderer, JToken step)
        {
            renderer.sharedMaterials = step["materials"].Select(MaterialAt).ToArray();
            renderer.receiveShadows = (bool?)step["receiveShadows"] != false;
            if ((bool?)step["castShadows"] == false) renderer.shadowCastingMode = ShadowCastingMode.Off;
            var lightmap = step["lightmap"];
            if (lightmap == null) return;
            renderer.lightmapIndex = (int?)lightmap["index"] ?? ListLightmap(await TextureAt(lightmap["image"], false));
            if (lightmap["scaleOffset"] != null) renderer.lightmapScaleOffset = Vector(lightmap["scaleOffset"]);
        }

        async Task<Material> MakeMaterial(JToken step)
        {
            var shader = Shader.Find((string)step["shader"]) ?? Shader.Find("Standard");
            var material = new Material(shader) { name = (string)step["name"] };
            assets.Add(material);
            foreach (var property in Items(step["properties"]))
            {
                var name = (string)property["name"];
                if (property["color"] != null) material.SetColor(name, Vector(property["color"]));
                if (property["vector"] != null) material.SetVector(name, Vector(property["vector"]));
                if (property["float"] != null) material.SetFloat(name, (float)property["float"]);
                if (property["scale"] != null) material.SetTextureScale(name, Vector(property["scale"]));
                if (property["offset"] != null) material.SetTextureOffset(name, Vector(property["offset"]));
                if (property["texture"] != null) material.SetTexture(name, await TextureOf(property));
            }
            if (shader.name == "Standard") SetStandardKeywords(material);
            return material;
        }

        async Task<Texture> TextureOf(JToken property)
        {
            var normalMap = IsSet(property, "normalMap");
            if (property["image"] != null) return await TextureAt(property["image"], normalMap);
            return loader.FindTexture(Model.name, (string)property["texture"], normalMap);
        }

        async Task<Texture2D> TextureAt(JToken number, bool linear)
        {
            var name = images[(int)number];
            var loaded = linear ? linearTextures : colorTextures;
            if (!loaded.ContainsKey(name)) loaded[name] = await LoadTexture(Path.Combine(folder, name), linear);
            return loaded[name];
        }

        async Task<Texture2D> LoadTexture(string file, bool linear)
        {
            var bytes = await Task.Run(() => File.Exists(file) ? File.ReadAllBytes(file) : null);
            var texture = new Texture2D(2, 2, TextureFormat.RGBA32, true, linear);
            if (bytes != null && texture.LoadImage(bytes))
            {
                assets.Add(texture);
                return texture;
            }
            Debug.LogWarning(file + " is missing, or is neither PNG nor JPEG");
            UnityEngine.Object.Destroy(texture);
            return null;
        }

        Material MaterialAt(JToken number)
        {
            if ((int)number >= 0) return materials[(int)number];
            if (defaultMaterial == null)
            {
                defaultMaterial = new Material(Shader.Find("Standard"));
                assets.Add(defaultMaterial);
            }
            return defaultMaterial;
        }

        Mesh MeshOf(JToken step) => step["mesh"] == null ? null : meshes[(string)step["mesh"]];
        Transform ObjectAt(JToken number) => (int)number < 0 ? Model.transform : objects[(int)number];
    }

    static GameObject MakeObject(JToken step, Transform parent)
    {
        var made = new GameObject((string)step["name"] ?? parent.name) { layer = (int?)step["layer"] ?? 0 };
        var transform = made.transform;
        transform.SetParent(parent, false);
        if (step["position"] != null) transform.localPosition = Vector(step["position"]);
        if (step["scale"] != null) transform.localScale = Vector(step["scale"]);
        if (step["rotation"] != null)
        {
            var q = Vector(step["rotation"]);
            transform.localRotation = new Quaternion(q[0], q[1], q[2], q[3]);
        }
        try { made.tag = (string)step["tag"] ?? made.tag; }
        catch (UnityException undefined) { Debug.LogWarning(undefined.Message); }
        made.SetActive(!IsSet(step, "inactive"));
        return made;
    }

    static Mesh WithNormals(Mesh mesh)
    {
        if (mesh == null || mesh.HasVertexAttribute(VertexAttribute.Normal)) return mesh;
        if (mesh.GetTopology(0) == MeshTopology.Triangles) mesh.RecalculateNormals();
        return mesh;
    }

    // Unity has no public call for this.
    static void JoinBatch(Renderer renderer, Transform root, JToken step)
    {
        const BindingFlags Internal = BindingFlags.Instance | BindingFlags.NonPublic;
        var range = new object[] { (int)step["firstSubMesh"], (int)step["subMeshCount"] };
        typeof(Renderer).GetMethod("SetStaticBatchInfo", Internal).Invoke(renderer, range);
        typeof(Renderer).GetProperty("staticBatchRootTransform", Internal).SetValue(renderer, root);
        renderer.enabled = false;
        renderer.enabled = true;
    }

    // Returns the index of an atlas in the scene's list, to which it is added if need be.
    static int ListLightmap(Texture2D atlas)
    {
        if (atlas == null) return -1;
        var lightmaps = LightmapSettings.lightmaps;
        var index = Array.FindIndex(lightmaps, lightmap => lightmap.lightmapColor == atlas);
        if (index >= 0) return index;
        LightmapSettings.lightmaps = lightmaps.Concat(new[] { new LightmapData { lightmapColor = atlas } }).ToArray();
        return lightmaps.Length;
    }

    // The Standard shader ignores these properties without their keywords, which only the editor sets by itself.
    static void SetStandardKeywords(Material material)
    {
        const int Cutout = 1, Fade = 2, Transparent = 3;
        if (material.GetTexture("_BumpMap") != null) material.EnableKeyword("_NORMALMAP");
        if (material.GetColor("_EmissionColor").maxColorComponent > 0) material.EnableKeyword("_EMISSION");
        var mode = (int)material.GetFloat("_Mode");
        if (mode == Cutout)
        {
            material.EnableKeyword("_ALPHATEST_ON");
            material.SetOverrideTag("RenderType", "TransparentCutout");
            material.renderQueue = (int)RenderQueue.AlphaTest;
        }
        else if (mode == Fade || mode == Transparent)
        {
            material.EnableKeyword(mode == Fade ? "_ALPHABLEND_ON" : "_ALPHAPREMULTIPLY_ON");
            material.SetOverrideTag("RenderType", "Transparent");
            material.SetFloat("_SrcBlend", (int)(mode == Fade ? BlendMode.SrcAlpha : BlendMode.One));
            material.SetFloat("_DstBlend", (int)BlendMode.OneMinusSrcAlpha);
            material.SetFloat("_ZWrite", 0);
            material.renderQueue = (int)RenderQueue.Transparent;
        }
    }

    static void AddMeshCollider(GameObject target, Mesh mesh, JToken step)
    {
        var collider = target.AddComponent<MeshCollider>();
        // The steps of a .mu model always say convex, as KSP makes them. Unity has no concave triggers.
        collider.convex = IsSet(step, "convex") || IsSet(step, "isTrigger");
        collider.isTrigger = IsSet(step, "isTrigger");
        collider.sharedMesh = mesh;
    }

    static void AddBoxCollider(GameObject target, JToken step)
    {
        var collider = target.AddComponent<BoxCollider>();
        collider.isTrigger = IsSet(step, "isTrigger");
        collider.center = Vector(step["center"]);
        collider.size = Vector(step["size"]);
    }

    static void AddSphereCollider(GameObject target, JToken step)
    {
        var collider = target.AddComponent<SphereCollider>();
        collider.isTrigger = IsSet(step, "isTrigger");
        collider.center = Vector(step["center"]);
        collider.radius = (float)step["radius"];
    }

    static void AddCapsuleCollider(GameObject target, JToken step)
    {
        var collider = target.AddComponent<CapsuleCollider>();
        collider.isTrigger = IsSet(step, "isTrigger");
        collider.center = Vector(step["center"]);
        collider.radius = (float)step["radius"];
        collider.height = (float)step["height"];
        collider.direction = (int)step["direction"];
    }

    static void AddLight(GameObject target, JToken step)
    {
        var light = Facing(target, step).AddComponent<Light>();
        light.type = (LightType)(int)step["kind"];
        light.color = Vector(step["color"]);
        light.intensity = (float)step["intensity"];
        light.range = (float)step["range"];
        light.spotAngle = (float)step["spotAngle"];
        light.cullingMask = Mask(step);
        if (!IsSet(step, "fromGltf")) return;
        // glTF has lux and candela. Unity's shading leaves out the division by pi,
        // and its lamps fade as 1/(1 + 25d²/range²) where glTF's do as 1/d².
        light.intensity /= (float)Math.PI;
        if (light.type != LightType.Directional && light.range > 0) light.intensity *= 25 / (light.range * light.range);
    }

    static void AddCamera(GameObject target, JToken step)
    {
        var camera = Facing(target, step).AddComponent<Camera>();
        camera.enabled = false;
        camera.nearClipPlane = (float)step["near"];
        camera.farClipPlane = (float)step["far"];
        camera.cullingMask = Mask(step);
        camera.orthographic = IsSet(step, "orthographic");
        camera.orthographicSize = (float?)step["orthographicSize"] ?? 5;
        camera.fieldOfView = (float?)step["fieldOfView"] ?? 60;
    }

    // glTF's lights and cameras look the other way than Unity's.
    static GameObject Facing(GameObject target, JToken step) =>
        IsSet(step, "fromGltf") ? MakeObject(JObject.Parse("{\"rotation\":[0,1,0,0]}"), target.transform) : target;

    static void AddAnimation(GameObject target, JToken step)
    {
        var animation = target.AddComponent<Animation>();
        // Unity's default is to play, as soon as the model is activated.
        animation.playAutomatically = IsSet(step, "playAutomatically");
        foreach (var clip in Items(step["clips"])) animation.AddClip(MakeClip(clip), (string)clip["name"]);
        animation.clip = animation.GetClip((string)step["defaultClip"] ?? "");
    }

    static AnimationClip MakeClip(JToken source)
    {
        Type[] targets = { typeof(Transform), typeof(Material), typeof(Light), null, typeof(SkinnedMeshRenderer) };
        var clip = new AnimationClip { name = (string)source["name"], legacy = true };
        clip.wrapMode = (WrapMode)((int?)source["wrapMode"] ?? 0);
        foreach (var curve in Items(source["curves"]))
        {
            var target = targets.ElementAtOrDefault((int)curve["target"]);
            if (target != null) clip.SetCurve((string)curve["path"], target, (string)curve["property"], Curve(curve));
        }
        return clip;
    }

    static AnimationCurve Curve(JToken source)
    {
        const int KeySize = 5;
        var numbers = Items(source["keys"]).Select(number => (float)number).ToArray();
        var keys = new Keyframe[numbers.Length / KeySize];
        for (int i = 0, at = 0; i < keys.Length; i++, at += KeySize)
            keys[i] = new Keyframe(numbers[at], numbers[at + 1], Slope(numbers[at + 2]), Slope(numbers[at + 3]));
        return new AnimationCurve(keys);
    }

    static float Slope(float stored) => Math.Abs(stored) > 1e30f ? float.PositiveInfinity : stored;
    static bool IsSet(JToken step, string member) => (bool?)step[member] == true;
    static IEnumerable<JToken> Items(JToken list) => list as JArray ?? new JArray();
    static int Mask(JToken step) => unchecked((int)((uint?)step["cullingMask"] ?? uint.MaxValue));

    static Vector4 Vector(JToken list)
    {
        var vector = Vector4.zero;
        var i = 0;
        foreach (var number in Items(list)) vector[i++] = (float)number;
        return vector;
    }
}
