package chunks

import (
	"context"
	"slices"

	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/planner/chunk"
)

// stretch is the partials of some consecutive chunks.
type stretch struct {
	values
	owner  *run.Result // of those values that are on the first device, if it is the stretch's to close
	groups int
}

// soFar returns the partials of the chunks that have been merged with the first.
func (p *pass) soFar() values { return p.stretches[0].values }

// push adds the partials of a chunk, and takes over its result.
//
// If the pass has groups, a stretch waits until it has half as many as the one before it. Merging each chunk
// at once would go through all the groups so far, however few the chunk had.
func (p *pass) push(ctx context.Context, s *span) error {
	later := stretch{values: outputsOf(s.result)}
	if s.device == 0 {
		later.owner, s.result = s.result, nil
	} else {
		copies, err := later.piece(slices.Concat(p.modules().Totals, p.modules().Carries))
		if err != nil {
			return err
		}
		later.values = copies.values()
	}
	if err := p.put(later); err != nil {
		return err
	}
	if p.takesCarries() {
		return p.mergeAll(ctx)
	}
	return p.mergeWhile(ctx, func(earlier, later stretch) bool { return 2*later.groups >= earlier.groups })
}

// put counts the groups of a stretch, and puts it last.
func (p *pass) put(s stretch) (err error) {
	for _, keys := range s.only(p.modules().Keys) {
		shape := []int{convert.Rows(keys.Array)}
		if keys.Kind == run.FromResult {
			if shape, err = keys.Result.Shape(keys.Output); err != nil {
				break
			}
		}
		s.groups += shape[0]
	}
	p.stretches = append(p.stretches, s)
	return err
}

func (p *pass) mergeAll(ctx context.Context) error {
	return p.mergeWhile(ctx, func(_, _ stretch) bool { return true })
}

// mergeWhile merges the last two stretches for as long as they are due.
func (p *pass) mergeWhile(ctx context.Context, due func(earlier, later stretch) bool) error {
	for n := len(p.stretches); n > 1 && due(p.stretches[n-2], p.stretches[n-1]); n-- {
		earlier, later := p.stretches[n-2], p.stretches[n-1]
		merged, err := p.call(ctx, p.modules().Merge, p.settings.values(), earlier.values, later.renamed(chunk.Later))
		if err != nil {
			return err
		}
		earlier.owner.Close()
		later.owner.Close()
		p.stretches = p.stretches[:n-2]
		if err := p.put(stretch{values: outputsOf(merged), owner: merged}); err != nil {
			return err
		}
	}
	return nil
}
