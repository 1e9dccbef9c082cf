package pipeline

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/diag"
)

// withheldHints says what the default bound on size has kept from being copied, and what to do about it.
func (r *run) withheldHints(after *totals) (hints []string) {
	withheld := r.report.Plan.Withheld
	if withheld == nil {
		return nil
	}
	if withheld.InstancedSize > 0 && withheld.InstancedCost < 0.9 {
		hints = append(hints, fmt.Sprintf("--instancing would give a frame cost of about %s (%.0f%% less) in %s",
			humanize.Comma(int64(withheld.InstancedCost*after.FrameCost)), 100*(1-withheld.InstancedCost),
			humanize.Bytes(uint64(withheld.InstancedSize))))
	}
	return append(hints, fmt.Sprintf("meshes stay shared, since copying them all would add %s before any "+
		"compression; --size-limit sets another bound, and --size-limit none lifts it",
		humanize.Bytes(uint64(withheld.Bytes))))
}

func partlyBaked(withheld *batching.Withheld) diag.Message {
	return diag.Message{
		ID: "partly-baked",
		Text: "meshes that are placed more than once stay shared, since baking them would add " +
			humanize.Bytes(uint64(withheld.Bytes)),
		Remedy: "--bake always copies them all the same",
	}
}
