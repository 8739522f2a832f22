package weftbeam

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/weft/weft/arrowio"
	"github.com/weft/weft/exec"
)

// Beam combines in any order, but partials must merge in the order of their parts. So the parts are the leaves of a
// fixed binary tree, and two subtrees merge only if they are siblings. That also groups floats alike in every run.

func init() { beam.RegisterType(reflect.TypeFor[mergeFn]()) }

// subtree is the partial of the parts from Index << Height up to (Index+1) << Height, or to the last.
type subtree struct {
	Height, Index int64
	Partial       []byte
}

// forest is subtrees that wait for their siblings.
type forest struct{ Trees []subtree }

// root returns the partial of all the parts.
func (f forest) root(parts int64) (*exec.Partial, error) {
	if len(f.Trees) != 1 || 1<<f.Trees[0].Height < parts {
		return nil, fmt.Errorf("the runner lost or repeated some of the %d parts", parts)
	}
	return arrowio.UnmarshalPartial(f.Trees[0].Partial)
}

// mergeFn is the CombineFn of partials.
type mergeFn struct{ Plan *plan }

func (*mergeFn) CreateAccumulator() forest { return forest{} }

func (m *mergeFn) AddInput(ctx context.Context, f forest, t subtree) (forest, error) {
	for 1<<t.Height < m.Plan.Parts {
		sibling := t.Index ^ 1
		if sibling<<t.Height < m.Plan.Parts {
			at := slices.IndexFunc(f.Trees, func(other subtree) bool { return other.Height == t.Height && other.Index == sibling })
			if at < 0 {
				break
			}
			var err error
			if t.Partial, err = m.mergeSiblings(ctx, t, f.Trees[at]); err != nil {
				return f, err
			}
			f.Trees = slices.Delete(f.Trees, at, at+1)
		}
		t.Height, t.Index = t.Height+1, t.Index/2
	}
	return forest{append(f.Trees, t)}, nil
}

func (m *mergeFn) MergeAccumulators(ctx context.Context, f, other forest) (_ forest, err error) {
	for i := 0; i < len(other.Trees) && err == nil; i++ {
		f, err = m.AddInput(ctx, f, other.Trees[i])
	}
	return f, err
}

func (m *mergeFn) mergeSiblings(ctx context.Context, siblings ...subtree) (merged []byte, err error) {
	err = m.Plan.withWorker(ctx, func(w *worker) (err error) {
		var pair [2]*exec.Partial
		for _, t := range siblings {
			if pair[t.Index%2], err = arrowio.UnmarshalPartial(t.Partial); err != nil {
				return err
			}
		}
		both, err := w.split.Merge(ctx, pair[:]...)
		if err == nil {
			merged, err = arrowio.MarshalPartial(both)
		}
		return err
	})
	return merged, err
}
