package exec

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/nvrtc"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner"
)

// Precompile fills the kernel cache with every kernel that g can need, at any size and for any
// fault, on GPUs of one compute capability, such as 90 for 9.0. It needs NVRTC but no GPU; with that
// cache, running g needs the driver but no NVRTC. It returns the number of kernels.
//
// The cache is the folder that WEFT_CACHE names, or else weft/kernels in the user's cache folder.
func Precompile(ctx context.Context, g *graph.Graph, arch int, options ...CompileOption) (int, error) {
	if arch < driver.MinArch {
		return 0, invalid("the compute capability is written as %d or more, not %d", driver.MinArch, arch)
	}
	main, err := Plan(g, options...)
	if err != nil {
		return 0, err
	}
	cache, sources := nvrtc.DefaultCache(), allSources(main, cuda.TargetFor(arch))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for source := range sources {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return cache.Fill(source, arch)
		})
	}
	return len(sources), group.Wait()
}

// allSources returns the set of kernels of a plan and of its diagnoses.
func allSources(main *planner.Plan, target cuda.Target) map[string]bool {
	sources := map[string]bool{}
	add := func(p *planner.Plan) {
		for _, k := range p.Kernels {
			for _, class := range cuda.Buckets(k.Program) {
				sources[cuda.Generate(k.Program, class, target).Source] = true
			}
		}
	}
	add(main)
	programs, guessed := main.Chainable()
	for _, chain := range cuda.Chains(programs, guessed, target) {
		sources[chain.Source()] = true
	}
	for place := range main.Module.Checks {
		if checks := checksToDiagnose(main, place); checks > 0 {
			add(diagnose(main, checks))
		}
	}
	return sources
}
