package main

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/spool"
)

// runAnySize runs in chunks a job that may not fit in memory. One that cannot be cut is still tried
// whole, since its filters may keep little; if it then lacks room, the error names the step in the way.
func (j *job) runAnySize(ctx context.Context, program *exec.Program, streamed *streamedOutputs) (*exec.Result, error) {
	fits, err := program.Fits(j.bindings()...)
	if err != nil {
		return nil, err
	}
	if !fits {
		streamed.folder.Hold = j.spillAbove
		bar := newProgress(streamed.messages)
		result, err := program.RunInChunks(ctx, exec.Chunks{Sink: streamed.add, Progress: bar.show}, j.bindings()...)
		bar.erase()
		if _, refused := errors.AsType[*exec.ChunkError](err); !refused {
			return result, err
		}
	}
	return program.Run(ctx, j.bindings()...)
}

// streamedOutputs keeps the rows that chunks give. Large outputs go to disk as they come.
type streamedOutputs struct {
	folder   spool.Folder
	messages io.Writer
	byName   map[string]*convert.Builder
}

func (s *streamedOutputs) add(rows exec.Piece) (err error) {
	if s.byName == nil {
		s.byName = map[string]*convert.Builder{}
	}
	for name, a := range rows {
		if s.byName[name] == nil {
			s.byName[name] = convert.BuilderLike(a, &s.folder)
		}
		s.byName[name].Append(a)
		err = errors.Join(err, s.byName[name].Err())
	}
	return err
}

// array returns an output, whether or not it was streamed.
func (s *streamedOutputs) array(result *exec.Result, name string) (exec.Array, error) {
	if rows := s.byName[name]; rows != nil {
		return rows.Array()
	}
	return result.Array(name)
}

// progress is a bar that shows only on a terminal. A failure to draw it does not fail the run.
type progress struct{ bar *progressbar.ProgressBar }

func newProgress(w io.Writer) progress {
	file, isFile := w.(*os.File)
	return progress{progressbar.NewOptions64(1,
		progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(file.Fd()))),
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetDescription("running in chunks"),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)}
}

func (p progress) show(done, rows int64) {
	p.bar.ChangeMax64(rows)
	_ = p.bar.Set64(done)
}

func (p progress) erase() { _ = p.bar.Clear() }
