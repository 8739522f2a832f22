package chunks

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/planner/chunk"
)

// pass is the state of one pass over the source.
type pass struct {
	*job
	index   int
	carried Piece // the carries of the parts before this one, if the source is a part

	start     *run.Result
	known     []values  // the final nodes that start gives, on each device
	budgets   []budget  // for each device
	stretches []stretch // the partials of the chunks so far, in order

	rows     int64 // that are done
	uneven   bool  // the last piece had more rows of one input than of another
	faultRow int64 // the row behind the job's fault, in a part; or else -1
}

func (p *pass) modules() *chunk.Pass { return p.plan.Passes[p.index] }

// run returns the totals of the pass.
func (p *pass) run(ctx context.Context) (Piece, error) {
	defer p.close()
	err := p.eachPiece(func(piece Piece) (bool, error) {
		err := p.runPiece(ctx, piece)
		return p.fault == nil || !p.modules().Idle(), err
	})
	switch {
	case err != nil:
		return nil, err
	case p.start == nil:
		return nil, fail.Invalid("the source gave no piece in pass %d, not even one with no rows", p.index+1)
	}
	if err := p.mergeAll(ctx); err != nil {
		return nil, err
	}
	return p.soFar().piece(p.modules().Totals)
}

func (p *pass) close() {
	p.start.Close()
	for _, s := range p.stretches {
		s.owner.Close()
	}
}

// takesCarries reports whether a chunk needs the partials of all those before it.
func (p *pass) takesCarries() bool {
	return slices.ContainsFunc(p.modules().Carries, p.compiled(p.modules().Chunk, 0).HasInput)
}

// begin runs the pass's Start, and tells each device what it gives.
func (p *pass) begin(ctx context.Context) (err error) {
	for p.start == nil {
		p.start, err = p.call(ctx, p.modules().Start, p.tables[0], p.settings.values(), p.totals.values())
		if fault, ok := errors.AsType[*fail.Fault](err); ok && p.isFirst(fault) {
			p.lookBefore(fault)
		} else if err != nil {
			return err
		}
	}
	p.stretches = []stretch{{values: outputsOf(p.start)}}
	maps.Copy(p.soFar(), p.carried.only(p.modules().Carries).values())
	for device, program := range p.takers {
		known, err := p.knownOn(ctx, device)
		if err != nil {
			return err
		}
		p.known = append(p.known, known)
		fixed, err := p.footprint(device, p.noRows)
		if err != nil {
			return err
		}
		p.budgets = append(p.budgets, newBudget(program.Device.Limit(), fixed))
	}
	return nil
}

func (p *pass) isFirst(fault *fail.Fault) bool { return p.fault == nil || fault.Check < p.fault.Check }

func (p *pass) knownOn(ctx context.Context, device int) (values, error) {
	known := outputsOf(p.start)
	if device == 0 {
		return known, nil
	}
	copies, err := known.piece(inputsOf(p.compiled(p.modules().Chunk, device)))
	if err != nil {
		return nil, err
	}
	return p.upload(ctx, p.programs[device].Device, copies.bindings())
}

// chunkOn returns the program for a chunk on a device, and all that it takes, given its rows.
func (p *pass) chunkOn(device int, rows []run.Binding) (*run.Program, []run.Binding, error) {
	program, carries := p.compiled(p.modules().Chunk, device), p.soFar().only(p.modules().Carries)
	if device > 0 {
		copies, err := carries.piece(p.modules().Carries)
		if err != nil {
			return nil, nil, err
		}
		carries = copies.values()
	}
	return program, bind(program, valuesOf(rows), p.tables[device], carries, p.known[device]), nil
}

func (p *pass) footprint(device int, rows Piece) (int64, error) {
	program, bindings, err := p.chunkOn(device, rows.bindings())
	if err != nil {
		return 0, err
	}
	need, err := program.Footprint(bindings)
	return need.Total, err
}

// runPiece cuts a piece into rounds, and loads each while the one before it runs.
func (p *pass) runPiece(ctx context.Context, piece Piece) error {
	err := p.accept(ctx, piece)
	if err == nil && p.start == nil {
		err = p.begin(ctx)
	}
	switch {
	case err != nil:
		return err
	case p.uneven:
		return fail.Invalid("a piece holds more rows of one input than of another")
	}
	rows, even := piece.rows()
	p.uneven = !even
	p.expect(rows)
	for current := p.cutRound(ctx, piece, 0); current != nil; {
		var next round
		if end := current[len(current)-1].end; end < rows {
			next = p.cutRound(ctx, piece, end)
		}
		failed, err := p.runRound(ctx, current)
		current.close()
		if err != nil {
			next.close()
		}
		switch {
		case err == nil:
			current = next
		case errors.Is(err, errTooLarge) && failed.end-failed.start > 1:
			p.budgets[failed.device].halve(piece, failed.start, failed.end)
			current = p.cutRound(ctx, piece, failed.start)
		default:
			return err
		}
	}
	return nil
}

// expect counts the rows of a piece among those to do: once for each pass that the job makes.
func (p *pass) expect(rows int) {
	switch {
	case p.isPart():
		p.expected += int64(rows)
	case p.index == 0:
		p.expected += int64(rows * len(p.plan.Passes))
	}
}

func (p *pass) isPart() bool { return p.carried != nil }

// collect takes in the partials of a chunk, and passes on its rows of the outputs.
func (p *pass) collect(ctx context.Context, s *span) (err error) {
	var rows Piece
	if p.index == len(p.plan.Passes)-1 {
		if rows, err = outputsOf(s.result).piece(p.plan.Streamed); err != nil {
			return err
		}
	}
	if err := p.push(ctx, s); err != nil {
		return err
	}
	p.rows, p.done = p.rows+int64(s.end-s.start), p.done+int64(s.end-s.start)
	if err = p.deliver(rows); err == nil && p.Progress != nil {
		p.callBack(func() { p.Progress(p.done, p.expected) })
	}
	return err
}

// deliver gives a chunk's rows of the outputs to the sink, or else gathers them.
func (p *pass) deliver(rows Piece) (err error) {
	if p.Sink != nil && len(rows) > 0 {
		empty := rows.slice(0, 0)
		p.callBack(func() { err = p.Sink(rows) })
		rows = empty
	}
	if err != nil {
		return err
	}
	return p.gathered.add(rows)
}
