package graph

import (
	"cmp"
	"slices"

	"github.com/weft/weft/graph/ir"
)

// preferred returns the operands, first those whose own lengths it is best to keep. Reading a
// streamed operand at another length costs a launch, and so does checking one for faults.
func preferred(xs []*Node) []array {
	cost := func(x *Node) int {
		switch {
		case x.flat.Streamed:
			return 2
		case x.mayFault:
			return 1
		}
		return 0
	}
	xs = slices.Clone(xs)
	slices.SortStableFunc(xs, func(a, b *Node) int { return cost(b) - cost(a) })
	return each(xs, func(x *Node) array { return x.array })
}

// commonShape returns the shape to which xs broadcast.
func commonShape(xs []*Node) shape {
	arrays := preferred(xs)
	deepest := slices.MaxFunc(arrays, func(a, b array) int {
		return cmp.Or(len(a.levels)-len(b.levels), len(a.squeezed().levels)-len(b.squeezed().levels), len(b.ragged())-len(a.ragged()))
	})
	if deepest.isList() {
		return deepest.shape
	}
	return shape{dims: commonDims(each(arrays, func(a array) []*ir.Node { return a.dims })...)}
}

// commonDims returns the dimensions to which all broadcast. Only a constant 1 stretches.
func commonDims(all ...[]*ir.Node) (common []*ir.Node) {
	for _, dims := range all {
		if extra := len(dims) - len(common); extra > 0 {
			common = slices.Concat(dims[:extra], common)
		}
		for i, d := range dims {
			if own := &common[len(common)-len(dims)+i]; (*own).Is(1) {
				*own = d
			}
		}
	}
	return common
}

// single reports whether s is known to hold just one element.
func (s shape) single() bool {
	return !s.isList() && !slices.ContainsFunc(s.dims, func(d *ir.Node) bool { return !d.Is(1) })
}

// spread checks that a broadcasts to a shape, and returns its elements there. A scalar stays one.
func (l *lowering) spread(a array, to shape) *ir.Node {
	switch a.shape = a.squeezed(); {
	case a.rank() == 0:
		return a.flat
	case to.spreadsAsVectors(a.shape):
		return l.spreadVectors(a, to)
	case !to.isList():
		return l.spreadToArray(a, to.dims)
	case a.single():
		return l.Gather(a.flat, l.Size(0))
	case a.isList():
		l.sameLevels(to.levels, a.levels)
	default:
		require(shape{dims: a.dims[1:]}.single(), "a list combines with one value for each row, not with %v", a)
		l.sameLength(to.len(), a.len())
	}
	flat := a.flat
	for _, lv := range to.levels[len(a.levels):] {
		flat = l.Broadcast(flat, l.rowsOf(to, lv), lv.Len)
	}
	return l.View(flat, l.size(to))
}

func (l *lowering) spreadToArray(a array, dims []*ir.Node) *ir.Node {
	for i, d := range a.dims {
		if !d.Is(1) {
			l.sameLength(dims[len(dims)-len(a.dims)+i], d)
		}
	}
	// Each run of stretched axes is put in by a Broadcast, the last first.
	flat, runs, sofar := a.flat, axisRuns(a.dims, dims), slices.Clone(dims)
	runs = slices.DeleteFunc(runs, func(run axisRun) bool { return !run.stretched })
	for _, run := range runs {
		copy(sofar[run.from:run.to], slices.Repeat([]*ir.Node{l.Size(1)}, run.to-run.from))
	}
	for _, run := range runs {
		copy(sofar[run.from:run.to], dims[run.from:])
		flat = l.Broadcast(flat, l.axisRows(sofar, run.from, run.to), l.Product(sofar...))
	}
	return l.View(flat, l.Product(dims...))
}

// axisRun is a range of axes that a broadcast either all stretches or all keeps.
type axisRun struct {
	from, to  int
	stretched bool
}

// axisRuns groups the axes of a broadcast from own to dims, the last first.
func axisRuns(own, dims []*ir.Node) (runs []axisRun) {
	for i, d := range slices.Backward(dims) {
		j := i - len(dims) + len(own)
		stretched := !d.Is(1) && (j < 0 || own[j].Is(1))
		if last := len(runs) - 1; last >= 0 && runs[last].stretched == stretched {
			runs[last].from = i
		} else {
			runs = append(runs, axisRun{i, i + 1, stretched})
		}
	}
	return runs
}

// unspread undoes a broadcast from own to a shape: for each element, it reports whether mask holds
// at any place that the element went to.
func (l *lowering) unspread(mask *ir.Node, from, own shape) *ir.Node {
	switch own = own.squeezed(); {
	case own.single():
		return l.Reduce(ir.Max, nil, mask)[0]
	case from.spreadsAsVectors(own):
		mask = l.unspreadVectors(mask, from, own)
	case from.isList():
		for _, lv := range slices.Backward(from.levels[len(own.levels):]) {
			mask = l.ReduceRows(ir.Max, lv, mask)[0]
		}
	default:
		dims := from.dims
		for _, run := range axisRuns(own.dims, from.dims) {
			if run.stretched {
				mask = l.Reduce(ir.Max, l.axisRows(dims, run.from, run.to), mask)[0]
				dims = slices.Concat(dims[:run.from], dims[run.to:])
			}
		}
	}
	return l.View(mask, l.size(own))
}

// match requires operands to have one shape, with no broadcasting, and returns their elements in it.
func (l *lowering) match(xs ...*Node) (shape, []*ir.Node) {
	common := preferred(xs)[0].shape
	return common, each(xs, func(x *Node) *ir.Node {
		require(x.rank() == common.rank() && x.isList() == common.isList(), "the shapes of %v disagree", xs)
		for i, d := range x.dims {
			if d.Is(1) {
				l.sameLength(common.dims[i], d)
			}
		}
		return l.spread(x.array, common)
	})
}
