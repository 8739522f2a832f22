package main

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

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
