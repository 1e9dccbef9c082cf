// As much of Unity's API as the loader uses, with the engine's defaults. It draws nothing.
// Blocking loads are left out on purpose, so that a use of one does not compile.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading;
using UnityEngine.Rendering;

namespace UnityEngine.Rendering
{
    public enum ShadowCastingMode { Off, On }
    public enum VertexAttribute { Position, Normal }
    public enum RenderQueue { AlphaTest = 2450, Transparent = 3000 }
    public enum BlendMode { One = 1, SrcAlpha = 5, OneMinusSrcAlpha = 10 }
}

namespace UnityEngine
{
    // The main thread, which runs what was posted to it in a later frame.
    public sealed class PlayerLoop : SynchronizationContext
    {
        readonly BlockingCollection<Action> posted = new BlockingCollection<Action>();
        public override void Post(SendOrPostCallback callback, object state) => posted.Add(() => callback(state));
        public void RunNext() => posted.Take()();
    }

    public enum TextureFormat { RGBA32 = 4 }
    public enum MeshTopology { Triangles }
    public enum SkinQuality { Auto = 0, Bone1 = 1, Bone2 = 2, Bone4 = 4 }
    public enum LightType { Spot, Directional, Point }
    public enum WrapMode { Default }

    public class UnityException : Exception { }
    public static class Debug { public static void LogWarning(object text) => Console.WriteLine("warning: " + text); }

    public struct Vector2 { }

    public struct Vector3
    {
        public float x, y, z;
        public static Vector3 zero => new Vector3();
        public static Vector3 one => new Vector3 { x = 1, y = 1, z = 1 };
        public static Vector3 operator *(Vector3 v, float s) => new Vector3 { x = v.x * s, y = v.y * s, z = v.z * s };
        public override string ToString() => $"({x} {y} {z})";
    }

    public struct Vector4
    {
        float[] values;
        public static Vector4 zero => new Vector4 { values = new float[4] };
        public float this[int i] { get { return values[i]; } set { values[i] = value; } }
        public static implicit operator Vector2(Vector4 v) => new Vector2();
        public static implicit operator Vector3(Vector4 v) => new Vector3 { x = v[0], y = v[1], z = v[2] };
        public static implicit operator Color(Vector4 v) => new Color { maxColorComponent = v.values.Take(3).Max() };
        public override string ToString() => "(" + string.Join(" ", values ?? new float[] { 1, 1, 0, 0 }) + ")";
    }

    public struct Color { public float maxColorComponent; }
    public struct Quaternion { public Quaternion(float x, float y, float z, float w) { } }
    public struct Keyframe { public Keyframe(float time, float value, float inTangent, float outTangent) { } }

    public struct Bounds
    {
        public Vector3 center, size;
        public Bounds(Vector3 center, Vector3 size) { this.center = center; this.size = size; }
    }

    public class Object
    {
        public static readonly List<Object> All = new List<Object>();
        public string name;

        public Object()
        {
            if (!(SynchronizationContext.Current is PlayerLoop)) throw new InvalidOperationException("wrong thread");
            All.Add(this);
        }

        public static void Destroy(Object target)
        {
            var root = (target as GameObject)?.transform;
            All.RemoveAll(o => o == target || ((o as GameObject)?.transform ?? (o as Component)?.transform)
                ?.IsChildOf(root) == true);
        }
    }

    public sealed class GameObject : Object
    {
        public readonly Transform transform;
        public string tag = "Untagged";
        public int layer;
        public bool activeSelf = true;

        public GameObject(string name)
        {
            this.name = name;
            transform = AddComponent<Transform>();
        }

        public T AddComponent<T>() where T : Component, new() => new T { gameObject = this, name = name };
        public void SetActive(bool active) => activeSelf = active;
    }

    public class Component : Object
    {
        public GameObject gameObject;
        public Transform transform => gameObject.transform;
    }

    public sealed class Transform : Component
    {
        public Transform parent;
        public Vector3 localPosition, localScale;
        public Quaternion localRotation;
        public void SetParent(Transform parent, bool worldPositionStays) => this.parent = parent;
        public bool IsChildOf(Transform other) => this == other || parent != null && parent.IsChildOf(other);
    }

    public class AsyncOperation
    {
        public event Action<AsyncOperation> completed;
        public AsyncOperation() { SynchronizationContext.Current.Post(state => completed?.Invoke(this), null); }
    }

    public sealed class AssetBundleCreateRequest : AsyncOperation { public AssetBundle assetBundle; }
    public sealed class AssetBundleRequest : AsyncOperation { public Object asset; }

    // Makes a new mesh for every request whose key occurs in the file, which must not be compressed.
    public sealed class AssetBundle : Object
    {
        string contents;

        public static AssetBundleCreateRequest LoadFromFileAsync(string path) => new AssetBundleCreateRequest
        {
            assetBundle = new AssetBundle { contents = File.ReadAllText(path, Encoding.ASCII) },
        };

        public AssetBundleRequest LoadAssetAsync<T>(string name) =>
            new AssetBundleRequest { asset = contents.Contains(name) ? new Mesh { name = name } : null };

        public void Unload(bool unloadAllLoadedObjects) =>
            All.RemoveAll(o => o == this || unloadAllLoadedObjects && o is Mesh);
    }

    public sealed class Mesh : Object
    {
        public bool HasVertexAttribute(VertexAttribute attribute) => true;
        public MeshTopology GetTopology(int submesh) => MeshTopology.Triangles;
        public void RecalculateNormals() { }
    }

    public class Texture : Object { }

    public sealed class Texture2D : Texture
    {
        public readonly bool Linear;
        public Texture2D(int width, int height, TextureFormat format, bool mipChain, bool linear) { Linear = linear; }
        public bool LoadImage(byte[] data) => data.Length > 0;
    }

    public sealed class LightmapData { public Texture2D lightmapColor; }
    public static class LightmapSettings { public static LightmapData[] lightmaps = { }; }

    public sealed class Shader
    {
        public string name;
        public static Shader Find(string name) => new Shader { name = name };
    }

    public sealed class Material : Object
    {
        public readonly SortedSet<string> Keywords = new SortedSet<string>();
        public readonly SortedDictionary<string, object> Values = new SortedDictionary<string, object>();
        public int renderQueue = 2000;

        public Material(Shader shader) { }
        T Get<T>(string name) => Values.ContainsKey(name) ? (T)Values[name] : default(T);
        public Color GetColor(string name) => Get<Color>(name);
        public float GetFloat(string name) => Get<float>(name);
        public Texture GetTexture(string name) => Get<Texture>(name);
        public void SetColor(string name, Color value) => Values[name] = value;
        public void SetVector(string name, Vector4 value) => Values[name] = value;
        public void SetFloat(string name, float value) => Values[name] = value;
        public void SetTexture(string name, Texture value) => Values[name] = value;
        public void SetTextureScale(string name, Vector2 value) { }
        public void SetTextureOffset(string name, Vector2 value) { }
        public void SetOverrideTag(string tag, string value) { }
        public void EnableKeyword(string keyword) => Keywords.Add(keyword);
    }

    public sealed class MeshFilter : Component { public Mesh sharedMesh; }

    public class Renderer : Component
    {
        public bool enabled = true, receiveShadows = true;
        public ShadowCastingMode shadowCastingMode = ShadowCastingMode.On;
        public Material[] sharedMaterials;
        public int lightmapIndex = -1;
        public Vector4 lightmapScaleOffset;
        public string Batch;
        internal Transform staticBatchRootTransform { get; set; }
        internal void SetStaticBatchInfo(int first, int count) => Batch = $"{first}+{count}";
    }

    public sealed class MeshRenderer : Renderer { }

    public sealed class SkinnedMeshRenderer : Renderer
    {
        public Mesh sharedMesh;
        public Transform[] bones;
        public Transform rootBone;
        public SkinQuality quality;
        public bool updateWhenOffscreen;
        public Bounds localBounds;
        public void SetBlendShapeWeight(int index, float value) { }
    }

    public class Collider : Component { public bool isTrigger; }
    public sealed class MeshCollider : Collider { public Mesh sharedMesh; public bool convex; }
    public sealed class BoxCollider : Collider { public Vector3 center, size; }
    public sealed class SphereCollider : Collider { public Vector3 center; public float radius; }

    public sealed class CapsuleCollider : Collider
    {
        public Vector3 center;
        public float radius, height;
        public int direction;
    }

    public sealed class Light : Component
    {
        public LightType type;
        public Color color;
        public float intensity, range, spotAngle;
        public int cullingMask;
    }

    public sealed class Camera : Component
    {
        public bool enabled = true, orthographic;
        public float nearClipPlane, farClipPlane, orthographicSize, fieldOfView;
        public int cullingMask;
    }

    public sealed class AnimationCurve { public AnimationCurve(params Keyframe[] keys) { } }

    public sealed class AnimationClip : Object
    {
        public bool legacy;
        public WrapMode wrapMode;
        public void SetCurve(string relativePath, Type type, string propertyName, AnimationCurve curve) { }
    }

    public sealed class Animation : Component
    {
        readonly Dictionary<string, AnimationClip> clips = new Dictionary<string, AnimationClip>();
        public bool playAutomatically = true;
        public AnimationClip clip;
        public void AddClip(AnimationClip clip, string name) => clips[name] = clip;
        public AnimationClip GetClip(string name) => clips.ContainsKey(name) ? clips[name] : null;
    }
}
