// Loads each bundle that it is given, and prints a line for everything that then exists.
using System;
using System.Globalization;
using System.Linq;
using System.Threading;
using UnityEngine;

static class Player
{
    static void Main(string[] paths)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        var loop = new PlayerLoop();
        SynchronizationContext.SetSynchronizationContext(loop);
        var loader = new SceneBatchLoader { TimePerFrame = TimeSpan.Zero };
        loader.FindTexture = (model, name, normalMap) => new Texture { name = $"{name},normalMap={normalMap}" };
        foreach (var path in paths)
        {
            var loading = loader.LoadAsync(path);
            var framesWithObjects = 0;
            while (!loading.IsCompleted)
            {
                var roots = UnityEngine.Object.All.OfType<Transform>().Where(t => t.parent == null).ToList();
                if (roots.Any(root => root.gameObject.activeSelf)) Console.WriteLine("active before it is whole");
                if (roots.Any()) framesWithObjects++;
                loop.RunNext();
            }
            if (loading.IsFaulted) Console.WriteLine("failed: " + loading.Exception.InnerException.GetType().Name);
            else Console.WriteLine($"loaded over several frames: {framesWithObjects > 1}");
            foreach (var line in UnityEngine.Object.All.Select(Describe).Where(line => line != null))
                Console.WriteLine(line);
            UnityEngine.Object.All.Clear();
        }
    }

    static string Describe(UnityEngine.Object o)
    {
        if (o is Transform t && t.parent == null) return $"model {o.name} active={t.gameObject.activeSelf}";
        if (o is AssetBundle) return "bundle still loaded";
        if (o is Mesh) return "mesh " + o.name;
        if (o is Texture2D) return "texture " + Describe((Texture)o);
        if (o is MeshCollider collider) return $"collider {o.name} convex={collider.convex}";
        if (o is Light light) return $"light {o.name} intensity={light.intensity:0.00}";
        if (o is Animation a) return $"animation {o.name} clip={a.clip?.name} plays={a.playAutomatically}";
        if (o is SkinnedMeshRenderer s)
            return $"skin {o.name} root={s.rootBone?.name} bounds={s.localBounds.center}{s.localBounds.size} " +
                $"offscreen={s.updateWhenOffscreen}";
        if (o is Renderer r)
            return $"renderer {o.name} batch={r.Batch} lightmap={r.lightmapIndex}{r.lightmapScaleOffset}";
        if (!(o is Material m)) return null;
        var textures = m.Values.Where(v => v.Value is Texture).Select(v => v.Key + "=" + Describe((Texture)v.Value));
        return $"material {o.name} queue={m.renderQueue} [{string.Join(" ", m.Keywords.Concat(textures))}]";
    }

    static string Describe(Texture texture) =>
        texture is Texture2D image ? (image.Linear ? "linear" : "sRGB") : texture.name;
}
