package exec

import (
	"context"

	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/gpu"
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/panics"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner"
)

// Precompile takes no further plan once it has this many plans, or kernels.
const maxPrecompiledPlans, maxPrecompiledKernels = 256, 256

// Precompile fills the kernel cache with kernels that serve g at any size and for any fault, on GPUs of one
// compute capability, such as 90 for 9.0. It needs NVRTC but no GPU; with that cache, running g needs the
// driver but no NVRTC. It returns the number of kernels.
//
// Each sort, join or grouping multiplies the number of plans, so it stops at about 256 kernels. A run that has no NVRTC
// and finds its best plan missing takes a general one, which is slower.
//
// The cache is the folder that WEFT_CACHE names, or else weft/kernels in the user's cache folder.
func Precompile(ctx context.Context, g *graph.Graph, arch int, options ...CompileOption) (_ int, err error) {
	defer panics.Recover(&err)
	if arch < driver.MinArch {
		return 0, fail.Invalid("the compute capability is written as %d or more, not %d", driver.MinArch, arch)
	}
	target := cuda.TargetFor(arch)
	m, o, err := moduleOf(g, target.Limits(), options)
	if err != nil {
		return 0, err
	}
	family, sources, plans := planner.NewFamily(m, o), map[string]bool{}, 0
	gpu.AddSources(sources, run.WithDiagnoses(family.Large()), target)
	for plan := range family.All {
		gpu.AddSources(sources, run.WithDiagnoses(plan), target)
		if plans++; plans == maxPrecompiledPlans || len(sources) >= maxPrecompiledKernels {
			break
		}
	}
	return gpu.Precompile(ctx, sources, arch)
}
