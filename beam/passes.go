package weftbeam

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/sdf"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/rtrackers/offsetrange"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/weft/weft/arrowio"
	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/fileargs"
)

func init() {
	register.DoFn4x1[context.Context, *sdf.LockRTracker, task, func(subtree), error](&runPartsFn{})
	register.DoFn5x1[context.Context, int, func(*subtree) bool, func(*task) bool, func(task), error](&nextPassFn{})
	register.DoFn2x2[context.Context, forest, string, error](&finishFn{})
	register.Emitter1[subtree]()
	register.Emitter1[task]()
	register.Iter1[subtree]()
	register.Iter1[task]()
}

// runPartsFn is a splittable DoFn that gives a partial for each part of a file. Its restriction is a range of those parts.
type runPartsFn struct{ Plan *plan }

func (*runPartsFn) CreateInitialRestriction(t task) offsetrange.Restriction {
	return offsetrange.Restriction{End: t.parts()}
}

func (*runPartsFn) SplitRestriction(_ task, parts offsetrange.Restriction) []offsetrange.Restriction {
	return parts.SizedSplits(1)
}

func (*runPartsFn) RestrictionSize(_ task, parts offsetrange.Restriction) float64 {
	return parts.Size()
}

func (*runPartsFn) CreateTracker(parts offsetrange.Restriction) *sdf.LockRTracker {
	return sdf.NewLockRTracker(offsetrange.NewTracker(parts))
}

func (f *runPartsFn) ProcessElement(ctx context.Context, tracker *sdf.LockRTracker, t task, emit func(subtree)) error {
	return f.Plan.withWorker(ctx, func(w *worker) (err error) {
		for i := tracker.GetRestriction().(offsetrange.Restriction).Start; tracker.TryClaim(i); i++ {
			var partial *exec.Partial
			if len(t.Starts) > 0 {
				if partial, err = arrowio.UnmarshalPartial(t.Starts[i]); err != nil {
					return err
				}
			}
			if partial, err = w.runPart(ctx, t, i, partial); err != nil {
				return err
			}
			leaf := subtree{Index: t.First + i}
			if leaf.Partial, err = arrowio.MarshalPartial(partial); err != nil {
				return err
			}
			emit(leaf)
		}
		return nil
	})
}

// nextPassFn takes the partials of all the parts, and gives the files again, each with the starts of its parts.
type nextPassFn struct{ Plan *plan }

func (f *nextPassFn) ProcessElement(ctx context.Context, _ int, leaves func(*subtree) bool, tasks func(*task) bool, emit func(task)) error {
	return f.Plan.withWorker(ctx, func(w *worker) (err error) {
		partials := make([]*exec.Partial, f.Plan.Parts)
		for leaf := (subtree{}); leaves(&leaf); {
			if partials[leaf.Index], err = arrowio.UnmarshalPartial(leaf.Partial); err != nil {
				return err
			}
		}
		starts, err := w.split.Next(ctx, partials...)
		for t := (task{}); err == nil && tasks(&t); {
			t.Starts = make([][]byte, t.parts())
			for i := range t.Starts {
				if t.Starts[i], err = arrowio.MarshalPartial(starts[t.First+int64(i)]); err != nil {
					return err
				}
			}
			emit(t)
		}
		return err
	})
}

// finishFn takes the partial of all the parts. It writes the outputs that have a file, and gives the others as JSON.
type finishFn struct{ Plan *plan }

func (f *finishFn) ProcessElement(ctx context.Context, all forest) (string, error) {
	var text strings.Builder
	err := f.Plan.withWorker(ctx, func(w *worker) error {
		whole, err := all.root(f.Plan.Parts)
		if err != nil {
			return err
		}
		result, err := w.split.Finish(ctx, whole, w.bindings...)
		if err != nil {
			return err
		}
		defer result.Close()
		rest := slices.Clone(w.Outputs)
		for _, t := range w.targets {
			rest = slices.DeleteFunc(rest, func(name string) bool { return slices.Contains(t.Outputs, name) })
			if holdsRows(t, w.split.Streamed()) {
				continue
			}
			if err := write(ctx, t, result.View); err != nil {
				return err
			}
		}
		if len(rest) == 0 {
			text.WriteString("{}")
			return nil
		}
		return fileargs.Target{Path: ".json", Outputs: rest}.Write(&text, result.View)
	})
	return strings.TrimSpace(text.String()), err
}
