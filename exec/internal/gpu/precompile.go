package gpu

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/internal/nvrtc"
	"github.com/weft/weft/internal/panics"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner"
)

// Precompile fills the kernel cache with some sources, and returns their number.
func Precompile(ctx context.Context, sources map[string]bool, arch int) (int, error) {
	cache := nvrtc.DefaultCache()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for source := range sources {
		group.Go(func() (err error) {
			defer panics.Recover(&err)
			if err := ctx.Err(); err != nil {
				return err
			}
			return cache.Fill(source, arch)
		})
	}
	return len(sources), group.Wait()
}

// AddSources adds those of the plans' kernels, for every size bucket.
func AddSources(sources map[string]bool, plans []*planner.Plan, target cuda.Target) {
	for _, p := range plans {
		for _, k := range p.Kernels {
			for _, bucket := range cuda.Buckets(k.Program, target) {
				sources[cuda.Generate(k.Program, bucket, target).Source] = true
			}
		}
		for _, l := range p.Loops {
			start, end := cuda.TurnsOf(l)
			for _, mode := range [][2]bool{{false, false}, {false, true}, {true, false}, {true, true}} {
				sources[start.Source(mode[0], mode[1])], sources[end.Source(mode[0], mode[1])] = true, true
			}
			for _, resident := range cuda.Residents(p, l, target) {
				sources[resident.Source()] = true
			}
		}
		for _, chain := range chainsOf(p, target) {
			sources[chain.Source()] = true
		}
	}
}

func chainsOf(p *planner.Plan, target cuda.Target) []*cuda.Chain {
	programs, guessed := p.Chainable()
	return cuda.Chains(programs, guessed, target)
}
