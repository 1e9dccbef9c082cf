package report

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/stats"
)

// page is what the parts of a page have in common. The first file decides all of it.
type page struct {
	*stats.Report
	sources    sources
	frusta     *frame.Frusta
	projection *projection
	overdraw   float64 // how many surfaces lie over the mean pixel of a plan

	storeys     []storey
	whole       storey // from the bottom of the level to its top
	firstStorey int    // the one that the page opens with, or their number for the plan that is not cut
	firstPlans  string // the blocks of the first file
}

// manyObjects is where a level's plans get more pixels, and each further plan costs much time.
const manyObjects = 5000

// newPage frames the first file, finds its storeys and draws its plans.
func newPage(ctx context.Context, comparison *stats.Report, first *File) (*page, error) {
	objects := frame.Objects(first.draws)
	extent := frame.ExtentOf(first.Scene, objects)
	up := extent.Up()
	bounds := framing(objects, up)
	slabs, err := survey(ctx, first.level.Objects, &bounds, up)
	if err != nil {
		return nil, err
	}
	p := &page{
		Report: comparison, sources: sources{first}, frusta: frame.NewFrusta(comparison.Views, extent.Span()),
		overdraw: overdraw(slabs, &bounds, up),
		storeys:  findStoreys(slabs), whole: storey{Floor: bounds.Min[up], Cut: bounds.Max[up]},
	}
	p.projection = newProjection(bounds, up, p.planSide(len(objects)))
	return p, p.drawFirst(ctx, first)
}

func overdraw(slabs []slab, bounds *aabb.Box, upAxis int) (layers float64) {
	_, wide := across(bounds, upAxis)
	for _, s := range slabs {
		layers += s.cover / (wide * wide)
	}
	return layers
}

// planSide returns the pixels along a plan. Many objects get more. Many plans get fewer, which bounds the page's
// size, and so do surfaces that lie in a heap, which bounds the time.
func (p *page) planSide(objects int) int {
	const (
		least, usual, most = 64, 1200, 1600
		pixels, fragments  = 6e6, 1e8 // for each file
	)
	plans := float64(len(p.storeys) + 1)
	side := min(most, math.Sqrt(pixels/plans))
	if objects <= manyObjects {
		side = min(side, usual)
	}
	if p.overdraw > 0 {
		side = min(side, math.Sqrt(fragments/plans/p.overdraw))
	}
	return int(max(side, least))
}

// drawFirst draws the plans of the first file, and chooses the storey that reveals the most, if any reveals much.
// Among many objects it drops a storey that reveals next to nothing, such as one through a city's hollow houses.
func (p *page) drawFirst(ctx context.Context, first *File) error {
	const little, much = 0.05, 0.1 // of the draws that show from above
	uncut, err := p.projection.drawPlan(ctx, first, p.whole, false)
	if err != nil {
		return err
	}
	fromAbove := uncut.draws(len(first.draws))
	shown := float64(countNew(fromAbove, nil))
	least := 0.0
	if shown > manyObjects {
		least = little * shown
	}
	if hidden := float64(len(first.draws)) - shown; hidden < least {
		p.storeys = nil // there is no need to draw them to know
	}
	kept, best, most := []storey{}, -1, much*shown
	for _, s := range p.storeys {
		drawn, err := p.projection.drawPlan(ctx, first, s, true)
		if err != nil {
			return err
		}
		revealed := float64(countNew(drawn.draws(len(first.draws)), fromAbove))
		if revealed < least {
			continue
		}
		if revealed > most {
			most = revealed
			best = len(kept)
		}
		p.firstPlans += planBlock(0, len(kept), drawn)
		kept = append(kept, s)
	}
	p.storeys = kept
	p.firstPlans += planBlock(0, len(kept), uncut)
	p.firstStorey = best
	if best < 0 {
		p.firstStorey = len(kept)
	}
	return nil
}

// countNew returns how many members a set has that another, which may be nil, lacks.
func countNew(set, known []bool) (count int) {
	for i, member := range set {
		if member && (known == nil || !known[i]) {
			count++
		}
	}
	return count
}

// planBlocks returns a file's plan of each storey, and the one that is not cut.
func (p *page) planBlocks(ctx context.Context, file *File, index int) (string, error) {
	var blocks strings.Builder
	for i, s := range slices.Concat(p.storeys, []storey{p.whole}) {
		drawn, err := p.projection.drawPlan(ctx, file, s, i < len(p.storeys))
		if err != nil {
			return "", err
		}
		blocks.WriteString(planBlock(index, i, drawn))
	}
	return blocks.String(), nil
}

func planBlock(file, storey int, drawn *plan) string {
	return dataBlock(fmt.Sprintf("plan-%d-%d", file, storey), drawn.encode())
}
