package plan

import (
	"slices"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
)

// NoGain is the reason of objects whose batches would be no better than the source.
const NoGain = "no-gain"

// sampleError is the share of a cost that may be an accident of the planner's views. Copies must
// gain more than that over an engine's own instancing, which often comes close and takes no bytes.
const sampleError = 0.03

// gains reports whether the draws that were planned for some objects cost less than those do on their nodes.
func (p *Planner) gains(draws []Batch, objects []*classify.Object) bool {
	planned, source := costOf(draws), p.costIfLeft(objects)
	if p.AutoInstancing {
		source *= 1 - sampleError
	}
	return planned < source
}

// mayLeave reports whether nothing that the user asked for depends on the batches of some objects.
func (p *Planner) mayLeave(objects []*classify.Object) bool {
	return !p.copiesAll && !p.IDs && !p.Packed && !p.prefersSize &&
		!slices.ContainsFunc(objects, func(o *classify.Object) bool { return !p.canShare(o) })
}

// changesDraws reports whether any batch is other than one whole object.
func changesDraws(batches []Batch) bool {
	return slices.ContainsFunc(batches, func(b Batch) bool { return !b.isSingle() })
}

func (b *Batch) isSingle() bool {
	return len(b.Pieces) == 1 && b.Pieces[0].Geometry == b.Pieces[0].Object.Geometry
}

// objectsOf returns each object that has a piece in some batches, once.
func objectsOf(batches []Batch) (objects []*classify.Object) {
	for i := range batches {
		for _, piece := range batches[i].Pieces {
			objects = append(objects, piece.Object)
		}
	}
	slices.SortFunc(objects, func(x, y *classify.Object) int { return x.Index - y.Index })
	return slices.Compact(objects)
}

// leaveLosses returns the batches of a class, or none if its objects are drawn as cheaply where they are.
// Objects that are each a batch of their own draw as before, in bounds that may be tighter, so those are kept.
// In a level that is too slight for culling to matter, only the number of draws counts.
func (p *Planner) leaveLosses(batches []Batch, objects []*classify.Object, reasons []classify.Reason) []Batch {
	_, batched := classify.Partition(objects, func(o *classify.Object) bool { return reasons[o.Index].Code != "" })
	tied := !changesDraws(batches) && (p.calls == nil || len(p.calls.group(batched)) == len(batched))
	fewerDraws := len(batches) < len(batched) && p.calls == nil
	if tied || fewerDraws && p.slight || !p.mayLeave(batched) || p.gains(batches, batched) {
		return batches
	}
	leave(batched, reasons)
	return nil
}

// leaveUnchanged drops all of a plan that changes no draw.
func (p *Planner) leaveUnchanged(plan *Plan) {
	if changesDraws(plan.Batches) {
		return
	}
	if objects := objectsOf(plan.Batches); p.mayLeave(objects) {
		leave(objects, plan.Reasons)
		plan.Batches = nil
	}
}

func leave(objects []*classify.Object, reasons []classify.Reason) {
	for _, o := range objects {
		reasons[o.Index] = classify.Reason{Code: NoGain, Detail: "drawn as cheaply on its node as in a batch"}
	}
}
