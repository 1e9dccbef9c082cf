package visdiff

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/raster"
)

// The limits for parts of a level, as multiples of the tolerance.
const (
	partLimit      = 8  // for a material, or the subject of a close-up
	bystanderLimit = 24 // for an object that happens to be in a view
)

const (
	leastPixels     = 200 // fewer prove nothing: rounding alone can bury a sliver
	leastOfMissing  = 24  // where a probe found no surface
	leastInViews    = 8   // which may show next to nothing of a level that is spread thinly
	listedAsCulprit = 3
)

func (c *comparison) describe(id objectID) (object, material string) {
	level, prefix := c.levels[id.level], [...]string{source: "", output: "output "}[id.level]
	return prefix + level.DescribeObject(int(id.index)), level.DescribeMaterial(level.Sources[id.index].Material)
}

func byID(a, b objectID) int { return int(cmp.Or(a.level-b.level, a.index-b.index)) }

func (c *comparison) culprits(views []*Shot, total *tally) (worst []Culprit) {
	differing := map[objectID]int{}
	for _, shot := range views {
		for id, t := range shot.objects {
			if t.differing > 0 {
				differing[id] += t.differing
			}
		}
	}
	ranked := slices.SortedFunc(maps.Keys(differing), func(a, b objectID) int {
		return cmp.Or(differing[b]-differing[a], byID(a, b))
	})
	for _, id := range ranked[:min(len(ranked), listedAsCulprit)] {
		object, material := c.describe(id)
		worst = append(worst, Culprit{object, material, total.percent(differing[id])})
	}
	return worst
}

func (c *comparison) overallFaults(r *Result, total *tally) []Fault {
	if r.Differing <= c.Tolerance || total.differing < leastInViews {
		return nil
	}
	text := fmt.Sprintf("%.2f%% of the pixels differ, and the tolerance is %v%%; most are on %s in %s",
		r.Differing, c.Tolerance, r.Culprits[0].Object, r.Culprits[0].Material)
	return []Fault{{"the level", total.commonest().String(), text, r.Worst}}
}

// materialFaults leaves out the close-ups that were placed on differences, which are no fair sample.
func (c *comparison) materialFaults(shots []*Shot) (faults []Fault) {
	sums, clearest := map[int]*materialTally{}, map[int]*Shot{}
	for _, shot := range shots {
		if shot.purpose != playerView && shot.purpose != ofMaterial {
			continue
		}
		for material, t := range shot.materials {
			sum := entry(sums, material)
			sum.add(&t.tally)
			sum.moments.add(&t.moments)
			if best := clearest[material]; best == nil || t.showsMore(&best.materials[material].tally) {
				clearest[material] = shot
			}
		}
	}
	for _, material := range slices.Sorted(maps.Keys(sums)) {
		if found, text := c.judgeMaterial(sums[material]); found != same {
			name := c.levels[source].DescribeMaterial(material)
			faults = append(faults, Fault{name, found.String(), text, clearest[material]})
		}
	}
	return faults
}

func (t *tally) showsMore(other *tally) bool {
	return cmp.Or(t.differing-other.differing, t.pixels-other.pixels) > 0
}

func (c *comparison) judgeMaterial(t *materialTally) (found aspect, text string) {
	if share := t.percent(t.gross); t.pixels >= leastPixels && share > partLimit*c.Tolerance {
		return t.commonest(), fmt.Sprintf("%.0f%% of its pixels differ clearly", share)
	}
	if t.moments.samples < leastPixels {
		return same, ""
	}
	leniency := c.Tolerance / DefaultTolerance
	for channel, limit := range limits {
		allowed := limit.mean
		if channel >= raster.Bump {
			// Rounded normals and tangents turn the map's part with them, and a steep map's part is long.
			const turn = 0.05
			allowed += turn * t.moments.bumpLength()
		}
		if bias := t.moments.bias(channel); math.Abs(bias) > leniency*allowed {
			return limit.aspect, fmt.Sprintf("is off by %.2f on average", math.Abs(bias)/255)
		}
	}
	// Compression at worst wipes a pattern out, which is an error as strong as the pattern. Another image, or
	// a flipped axis of a normal map, gives √2 times that.
	const stronger = 1.15
	for _, first := range [...]int{raster.Red, raster.Emission, raster.Bump} {
		pattern, noise := t.moments.spreads(first)
		if noise > leniency*max(stronger*pattern, limits[first].mean) {
			return limits[first].aspect, "has another pattern"
		}
	}
	return same, ""
}

// objectFaults lists each object once, the most changed first.
func (c *comparison) objectFaults(shots []*Shot) (faults []Fault) {
	type finding struct {
		id    objectID
		tally *tally
		shot  *Shot
	}
	var findings []finding
	for _, shot := range shots {
		if shot.purpose == ofChange && shot.total.percent(shot.total.gross) > partLimit*c.Tolerance {
			text := fmt.Sprintf("%.0f%% of the pixels differ there", shot.Differing)
			faults = append(faults, Fault{shot.View.Name, shot.total.commonest().String(), text, shot})
		}
		for id, t := range shot.objects {
			if shot.shapeOnly && t.commonest() != shape && t.commonest() != gap {
				continue
			}
			least, limit := leastPixels, bystanderLimit*c.Tolerance
			if shot.subject != nil && id == shot.subject.object {
				limit = partLimit * c.Tolerance
				if shot.subject.suspicion == missing {
					least = leastOfMissing
				}
			}
			if t.gross >= least && t.percent(t.gross) > limit {
				findings = append(findings, finding{id, t, shot})
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b finding) int {
		return cmp.Or(b.tally.gross-a.tally.gross, byID(a.id, b.id))
	})
	listed := map[objectID]bool{}
	for _, f := range findings {
		if listed[f.id] {
			continue
		}
		listed[f.id] = true
		object, material := c.describe(f.id)
		text := fmt.Sprintf("%.0f%% of its pixels in %s differ in %s",
			f.tally.percent(f.tally.differing), material, f.shot.View.Name)
		faults = append(faults, Fault{object, f.tally.commonest().String(), text, f.shot})
	}
	return faults
}
