package weftbeam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/log"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/fileargs"
	"github.com/weft/weft/internal/safefile"
	"github.com/weft/weft/pipeline"
)

// worker is what all the bundles of one run share in one process.
type worker struct {
	parsed
	plan     *plan
	device   *exec.Device
	split    *exec.Split
	data     localData      // of the inputs that are not cut
	bindings []exec.Binding // those inputs, and the parameters

	users int
	idle  *time.Timer
}

// Beam does not tell a process when a job has ended, so a worker closes once nothing has used it for this long.
const keepIdle = time.Minute

var workers = struct {
	sync.Mutex
	byID map[string]*worker
}{byID: map[string]*worker{}}

// withWorker calls use with the process's worker for p, which the first call opens.
func (p *plan) withWorker(ctx context.Context, use func(*worker) error) error {
	w, err := p.acquire(ctx)
	if err == nil {
		defer w.release()
		err = use(w)
	}
	if err != nil {
		return fmt.Errorf("weft: %w", err)
	}
	return nil
}

func (p *plan) acquire(ctx context.Context) (w *worker, err error) {
	workers.Lock()
	defer workers.Unlock()
	if w = workers.byID[p.ID]; w == nil {
		if w, err = p.open(ctx); err != nil {
			return nil, err
		}
		workers.byID[p.ID], w.idle = w, time.AfterFunc(keepIdle, w.closeIfIdle)
	}
	w.users++
	return w, nil
}

func (w *worker) release() {
	workers.Lock()
	defer workers.Unlock()
	w.users--
	w.idle.Reset(keepIdle)
}

func (w *worker) closeIfIdle() {
	workers.Lock()
	defer workers.Unlock()
	if w.users > 0 || workers.byID[w.plan.ID] != w {
		return
	}
	delete(workers.byID, w.plan.ID)
	if err := errors.Join(w.device.Close(), w.data.close()); err != nil {
		log.Warn(context.Background(), "weft: ", err)
	}
}

func (p *plan) open(ctx context.Context) (_ *worker, err error) {
	w := &worker{plan: p}
	if w.parsed, err = p.parse(); err != nil {
		return nil, err
	}
	if w.data, err = openData(ctx, w.tables, w.inputs(false)); err != nil {
		return nil, err
	}
	if err = w.data.ReadAll(); err == nil {
		w.device, w.split, err = p.compile(w.parsed, cmp.Or(p.Device, "auto"))
	}
	if err != nil {
		return nil, errors.Join(err, w.data.close())
	}
	log.Infof(ctx, "weft: %s runs on %v", p.Name, w.device)
	w.bindings = w.data.Bindings(w.params)
	return w, nil
}

// inputs returns those of the pipeline that are cut, or the others.
func (w *worker) inputs(cut bool) []pipeline.Input {
	return slices.DeleteFunc(slices.Clone(w.Inputs), func(in pipeline.Input) bool { return slices.Contains(w.plan.Cut, in.Name) != cut })
}

// pieceBytes of a part are decoded at a time.
const pieceBytes = 4 << 20

// runPart makes one pass over a part of a file. In the last pass it writes the part's rows of the outputs.
func (w *worker) runPart(ctx context.Context, t task, part int64, start *exec.Partial) (partial *exec.Partial, err error) {
	source, rows := w.rows, map[string]*convert.Builder{}
	source.Path = t.Path
	chunks := exec.Chunks{Sink: func(piece exec.Piece) error {
		for name, a := range piece {
			if rows[name] == nil {
				rows[name] = convert.BuilderLike(a, nil)
			}
			rows[name].Append(a)
		}
		return nil
	}}
	err = withData(ctx, []fileargs.Source{source}, w.inputs(true), func(data *fileargs.Data) (err error) {
		if err = data.Complete(); err == nil && t.parts() > 1 {
			err = data.OnlyRowGroups(t.Cuts[part], t.Cuts[part+1])
		}
		if err == nil {
			chunks.Source, err = data.Pieces(w.plan.Cut, pieceBytes)
		}
		if err == nil {
			partial, err = w.split.Run(ctx, start, chunks, w.bindings...)
		}
		return data.Locate(err)
	})
	for _, target := range w.targets {
		if err == nil && partial.Sunk && holdsRows(target, w.split.Streamed()) {
			target.Path = numbered(target.Path, t.First+part, w.plan.Parts)
			err = write(ctx, target, func(name string) (exec.Array, error) { return rows[name].Array() })
		}
	}
	return partial, err
}

func write(ctx context.Context, t fileargs.Target, output func(name string) (exec.Array, error)) error {
	return replace(ctx, safefile.File{Path: t.Path, Write: func(w io.Writer) error { return t.Write(w, output) }})
}
