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

// Precompile fills the kernel cache with every kernel that g can need, at any size and for any
// fault, on GPUs of one compute capability, such as 90 for 9.0. It needs NVRTC but no GPU; with that
// cache, running g needs the driver but no NVRTC. It returns the number of kernels.
//
// The cache is the folder that WEFT_CACHE names, or else weft/kernels in the user's cache folder.
func Precompile(ctx context.Context, g *graph.Graph, arch int, options ...CompileOption) (_ int, err error) {
	defer panics.Recover(&err)
	if arch < driver.MinArch {
		return 0, fail.Invalid("the compute capability is written as %d or more, not %d", driver.MinArch, arch)
	}
	m, o, err := moduleOf(g, cuda.TargetFor(arch).Limits(), options)
	if err != nil {
		return 0, err
	}
	return gpu.Precompile(ctx, run.AllPlans(planner.NewFamily(m, o)), arch)
}
