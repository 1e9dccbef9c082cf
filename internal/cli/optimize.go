package cli

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/scenebatch/scenebatch/pipeline"
)

func optimizeCommand() *cli.Command {
	return &cli.Command{
		Name:      "optimize",
		Usage:     "make a level cheaper to download, hold and draw, so that it looks the same",
		UsageText: "scenebatch optimize LEVEL -o OUT [--target T] [options]",
		Description: `Cleans the level, merges its materials and static meshes, instances repeated meshes, and
compresses textures and geometry, as far as the target loads them. The default target is web.
It is batch with --clean, --merge-materials atlas, --instancing, --textures and --compress
turned on, whatever default an option names below. An option that you set wins, and --skip
leaves a pass out.

   scenebatch optimize level.glb -o out.glb --verify
   scenebatch optimize level.glb -o out.glb --target godot
   scenebatch optimize level.glb -o out.glb --skip textures --keep 'Door*'`,
		Flags:  levelFlags("Optimize", "max-gpu-memory"),
		Action: func(c *cli.Context) error { return runLevel(c, pipeline.Optimize) },
	}
}

// printPasses shows the figures as each pass left them. It leaves out a pass that moved none noticeably.
func printPasses(w io.Writer, s *pipeline.Summary) {
	if len(s.Passes) == 0 {
		return
	}
	fmt.Fprintf(w, "\n  %-12s%12s%19s%19s\n", "after", "frame cost", "download", "GPU memory")
	before := s.Before
	for _, after := range s.Passes {
		memory := float64(after.GPUGeometryBytes + after.GPUTextureBytes)
		cost, size := change(before.FrameCost, after.FrameCost), change(float64(before.Bytes), float64(after.Bytes))
		held := change(float64(before.GPUGeometryBytes+before.GPUTextureBytes), memory)
		if cost+size+held == "" {
			continue
		}
		fmt.Fprintf(w, "  %-12s%12s%7s%12s%7s%12s%7s\n", after.Pass,
			number(after.FrameCost), cost, byteSize(float64(after.Bytes)), size, byteSize(memory), held)
		before.Mean, before.Bytes = after.Mean, after.Bytes
		before.GPUGeometryBytes, before.GPUTextureBytes = after.GPUGeometryBytes, after.GPUTextureBytes
	}
}
