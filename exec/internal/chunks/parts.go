package chunks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/planner/chunk"
)

// Split runs a program on parts of its rows. Package exec documents it.
type Split struct {
	runner *Runner
	Plan   *chunk.Plan
}

// Split returns the program cut into parts along the named inputs.
func (c *Runner) Split(inputs []string) (s *Split, err error) {
	err = c.withJob(Options{}, nil, func(*job) error {
		for _, name := range inputs {
			if _, err := c.lead().Resolve(run.Binding{Port: run.Ref{Name: name}}); err != nil {
				return err
			}
		}
		plan, err := c.splitAlong(inputs, chunk.InParts)
		s = &Split{c, plan}
		return err
	})
	return s, err
}

// with calls work with a job on the split's plan, and returns what it makes.
func with[T any](s *Split, options Options, bindings []run.Binding, work func(*job) (T, error)) (made T, err error) {
	err = s.runner.withJob(options, bindings, func(j *job) (err error) {
		j.whole, j.plan = s.Plan, s.Plan
		made, err = work(j)
		return err
	})
	return made, err
}

// check returns the reason why p is not one of the split's starts, or not one of its other partials.
func (s *Split) check(p *Partial, isStart bool) error {
	switch {
	case p == nil:
		return errors.New("it is nil")
	case p.Program != s.Plan.Digest || p.Pass < 0 || p.Pass >= len(s.Plan.Passes):
		return errors.New("it is from another pipeline, or another version of Weft, or has other inputs cut")
	case p.IsStart && !isStart:
		return errors.New("it only starts a pass, and holds no result")
	case !p.IsStart && isStart:
		return errors.New("it is the result of a pass, not the start of one")
	}
	return nil
}

// Run makes one pass over a part: the first, or the one that start is for.
func (s *Split) Run(ctx context.Context, start *Partial, options Options, bindings []run.Binding) (*Partial, error) {
	return with(s, options, bindings, func(j *job) (*Partial, error) {
		part := Partial{Program: s.Plan.Digest, Inputs: s.Plan.Inputs}
		if start != nil {
			if err := s.check(start, true); err != nil {
				return nil, mismatch(0, err)
			}
			part, j.totals = *start, start.Totals
		}
		if j.Source == nil {
			j.cutBound(s.Plan.Inputs)
		}
		if err := j.runPart(ctx, &part); err != nil {
			return nil, err
		}
		if start == nil {
			return &part, nil
		}
		if part.Rows != start.Rows {
			return nil, mismatch(0, fmt.Errorf("it is for a part of %d rows, and this has %d", start.Rows, part.Rows))
		}
		return &part, mismatch(0, start.agree(&part))
	})
}

// runPart fills in a partial that says which pass to make, and from which carries.
func (j *job) runPart(ctx context.Context, part *Partial) (err error) {
	p := &pass{job: j, index: part.Pass, carried: Piece{}, faultRow: -1}
	maps.Copy(p.carried, part.Carries)
	switch part.Values, err = p.run(ctx); {
	case err != nil:
		return err
	case j.fault != nil:
		return &fail.InRow{Fault: j.fault, Row: p.faultRow}
	case p.uneven:
		return fail.Invalid("the part holds more rows of one input than of another")
	}
	_, part.Tables = describe(j.given)
	part.IsStart, part.Rows, part.Settings = false, p.rows, j.settings
	part.Outputs, err = j.gathered.piece()
	part.Sunk = j.Sink != nil && len(part.Outputs) > 0
	return err
}

// checkAll returns an error unless the parts are results of one pass, and follow each other.
func (s *Split) checkAll(parts []*Partial) error {
	if len(parts) == 0 {
		return fail.Invalid("there are no partials")
	}
	for i, p := range parts {
		err := s.check(p, false)
		if err == nil {
			err = p.agree(parts[0])
		}
		if err == nil && i > 0 && p.First != parts[i-1].End {
			err = fmt.Errorf("it starts with part %d, but part %d is due", p.First+1, parts[i-1].End+1)
		}
		if err != nil {
			return mismatch(i, err)
		}
	}
	return nil
}

// Merge returns the partial of consecutive parts together.
func (s *Split) Merge(ctx context.Context, parts []*Partial) (*Partial, error) {
	return with(s, Options{}, nil, func(j *job) (_ *Partial, err error) {
		if err := s.checkAll(parts); err != nil {
			return nil, err
		}
		merged := *parts[0]
		merged.End, merged.Rows = parts[len(parts)-1].End, 0
		for _, p := range parts {
			merged.Rows += p.Rows
			if err := j.gathered.add(p.Outputs); err != nil {
				return nil, err
			}
		}
		if merged.Outputs, err = j.gathered.piece(); err != nil {
			return nil, err
		}
		merged.Values, err = s.mergeHalves(ctx, parts)
		return &merged, err
	})
}

// mergeHalves merges as a tree, so that groups are not copied once for each part.
func (s *Split) mergeHalves(ctx context.Context, parts []*Partial) (Piece, error) {
	if len(parts) == 1 {
		return parts[0].Values, nil
	}
	earlier, err := s.mergeHalves(ctx, parts[:len(parts)/2])
	if err != nil {
		return nil, err
	}
	later, err := s.mergeHalves(ctx, parts[len(parts)/2:])
	if err != nil {
		return nil, err
	}
	return s.mergeTwo(ctx, parts[0], earlier, later)
}

// mergeTwo merges the values of two stretches in the pass of like.
func (s *Split) mergeTwo(ctx context.Context, like *Partial, earlier, later Piece) (Piece, error) {
	merge := s.Plan.Passes[like.Pass].MergeParts
	return s.runner.evaluate(ctx, merge, Piece(like.Settings).values(), earlier.values(), later.values().renamed(chunk.Later))
}

// requireAll returns an error if some parts lie before first or after last.
func requireAll(first, last *Partial) error {
	if first.First > 0 || last.End < last.Parts {
		return fail.Invalid("the partials hold parts %d to %d of %d: all are needed", first.First+1, last.End, last.Parts)
	}
	return nil
}

// Next returns the start of each part's next pass.
func (s *Split) Next(ctx context.Context, parts []*Partial) ([]*Partial, error) {
	return with(s, Options{}, nil, func(*job) (starts []*Partial, err error) {
		if err := s.checkAll(parts); err != nil {
			return nil, err
		}
		first, totals := parts[0], Piece{}
		if first.Pass == len(s.Plan.Passes)-1 {
			return nil, fail.Invalid("the partials are from the last pass")
		}
		if err := requireAll(first, parts[len(parts)-1]); err != nil {
			return nil, err
		}
		var carries []string
		for _, later := range s.Plan.Passes[first.Pass+1:] {
			carries = slices.Concat(carries, later.Carries)
		}
		var soFar Piece // of no parts it is left out, and a pass then starts from the identity
		for i, p := range parts {
			start := *p
			start.Pass, start.IsStart, start.First, start.End, start.Parts = p.Pass+1, true, i, i+1, len(parts)
			start.Totals, start.Carries, start.Values = totals, union(p.Carries, soFar.only(carries)), nil
			if starts = append(starts, &start); i == 0 {
				soFar = p.Values
			} else if soFar, err = s.mergeTwo(ctx, first, soFar, p.Values); err != nil {
				return nil, err
			}
		}
		maps.Copy(totals, union(first.Totals, soFar))
		return starts, nil
	})
}

func union(a, b Piece) Piece {
	both := Piece{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

// Finish gives the outputs, from the partial of all the parts in the last pass.
func (s *Split) Finish(ctx context.Context, whole *Partial, bindings []run.Binding) (*run.Result, error) {
	return with(s, Options{}, bindings, func(j *job) (*run.Result, error) {
		if err := s.check(whole, false); err != nil {
			return nil, mismatch(0, err)
		}
		if passes := len(s.Plan.Passes); whole.Pass < passes-1 {
			return nil, fail.Invalid("the partial is from pass %d, and the program takes %d", whole.Pass+1, passes)
		}
		scalars, tables := describe(j.given)
		err := errors.Join(requireAll(whole, whole), mismatch(0, whole.madeWith(scalars)), mismatch(0, whole.madeFrom(tables)))
		if err == nil {
			err = j.gathered.add(whole.Outputs)
		}
		if err != nil {
			return nil, err
		}
		j.settings, j.totals = whole.Settings, union(whole.Totals, whole.Values)
		return j.finish(ctx, valuesOf(j.given))
	})
}
