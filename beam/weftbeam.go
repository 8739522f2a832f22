// Package weftbeam gives a Weft pipeline as an Apache Beam transform.
//
// The rows are cut into parts: a few row groups of a Parquet file, or a whole file of another format. Every pass
// of the pipeline reads the parts by a splittable DoFn, and yields a partial for each:
//
//	files ──▶ run parts ──▶ next pass ──▶ run parts ──▶ combine ──▶ finish ──▶ results
//	                        (if any)         ▼
//	                                   numbered files
//
// Only partials are shuffled. A worker compiles the pipeline once, for all of its bundles.
package weftbeam

import (
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

// Job is a pipeline and its data. In, Set and Out take what the flags of those names do in `weft run`.
// Every worker must reach each path: in a shared folder, or by one of Beam's file systems, such as gs://.
type Job struct {
	// YAML is the pipeline's text, and Name what messages call it.
	YAML, Name string
	// In gives the inputs. The first is the file, folder or glob whose rows are cut. Every worker reads all of the others.
	In []string
	// Set gives parameters their values, each as NAME=VALUE.
	Set []string
	// Out says where outputs go. Those that run along the cut axis need a place, and get a file for each part:
	// days.parquet stands for days-00000-of-00064.parquet and so on. A bundle that is retried replaces its files whole.
	Out []string

	// Device is what each worker opens, "auto" by default, and MemoryLimit caps the bytes that it holds there.
	Device      string
	MemoryLimit int64
}

// Run adds the job to a Beam pipeline. The collection has one string: a JSON object of the outputs that Out does not name.
//
// Run lists the files and looks at the columns of the first, but reads no rows. If the pipeline cannot be split,
// the error is an [*exec.ChunkError]. The same files give the same bits however a runner bundles them, on workers of one kind.
func Run(ctx context.Context, s beam.Scope, job Job) (beam.PCollection, error) {
	p, tasks, err := newPlan(ctx, job)
	if err != nil {
		return beam.PCollection{}, err
	}
	s = s.Scope("weft.Run")
	files := beam.CreateList(s, tasks)
	partials := runPass(s, p, 0, files)
	for pass := 1; pass < p.Passes; pass++ {
		all := beam.GroupByKey(s, beam.AddFixedKey(s, partials))
		partials = runPass(s, p, pass, beam.ParDo(s, &nextPassFn{Plan: p}, all, beam.SideInput{Input: files}))
	}
	return beam.ParDo(s, &finishFn{Plan: p}, beam.Combine(s, &mergeFn{Plan: p}, partials)), nil
}

func runPass(s beam.Scope, p *plan, pass int, tasks beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope(fmt.Sprint("pass ", pass+1)), &runPartsFn{Plan: p}, tasks)
}
