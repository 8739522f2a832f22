package cuda

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
)

// Chain is several programs that one block runs one after another, in a single launch.
// A barrier then replaces each launch. It suits runs in which each has just one tile.
type Chain struct {
	// Stages give each program's Launch and arguments. They have no Source of their own.
	Stages []*Kernel

	keepBuckets bool
}

// ChainName is the name of every chain's entry point.
const ChainName = "weft_one_block"

// ChainThreads is the size of every chain's block, whatever its stages would have alone.
const ChainThreads = blockThreads

// Limits on a chain's arguments, each of which starts on a boundary that suits any.
const (
	maxArgBytes   = 4096
	argsAlignment = 16
)

// Chains returns the chains that can run programs, the one for the smallest runs first.
//
// If some of their sizes are guessed, those can differ between runs on the same data. The stages then keep
// the buckets that they would have alone, so that floats are grouped alike with a chain and without.
func Chains(programs []*fusion.Program, guessed bool, t Target) []*Chain {
	if len(programs) < 2 || len(programs) > maxChained || t.forcedBucket != "" {
		return nil
	}
	var chains []*Chain
	for _, bucket := range []Bucket{tiny, small} {
		c, shared, args := &Chain{keepBuckets: guessed}, 0, 0
		for _, p := range programs {
			s := chainedConfig(p, bucket, t)
			c.Stages = append(c.Stages, &Kernel{Name: p.Name, config: s, target: t})
			shared += s.sharedBytes() + sharedHeadroom
			args += runBytes + 2*argsAlignment*(len(p.Buffers)+len(p.Args)+1)
		}
		if shared <= staticSharedBytes && args <= maxArgBytes && !slices.ContainsFunc(c.Stages, func(k *Kernel) bool { return k.threads != ChainThreads }) {
			chains = append(chains, c)
		}
	}
	return chains
}

// chainedConfig returns the launch configuration of p in the chain for tiny or for small runs.
func chainedConfig(p *fusion.Program, b Bucket, t Target) *config {
	if !p.Holds() {
		return chooseConfig(p, max(b, Buckets(p, t)[0]), t.Arch)
	}
	c := &config{analysis: analyse(p, large.heldBy(map[Bucket]owner{tiny: warpOwner, small: blockOwner}[b]))}
	c.holdConfig(ChainThreads, t)
	return c
}

// Fits reports whether each stage has at most one block's work, given the values of Host scalars.
func (c *Chain) Fits(value func(*ir.Node) int64) bool {
	return !slices.ContainsFunc(c.Stages, func(k *Kernel) bool {
		e := k.program.Bounds.Extent(value)
		return max(e.Len, e.Rows, e.Width, e.Stride) > int64(k.tileSize()) || !k.holds(e) || k.Launch(e).Blocks > 1 ||
			c.keepBuckets && BucketOf(k.program, e, false, k.target) != k.bucket.heldBy(k.owner)
	})
}

// Source returns the chain's CUDA. Each stage has a namespace, since each has its own launch configuration.
func (c *Chain) Source() string {
	var out, members, calls strings.Builder
	for i, k := range c.Stages {
		stage := fmt.Sprint("stage", i)
		out.WriteString(source(k.config, "weft::"+stage, "inline void run(const Args& a)"))
		fmt.Fprintf(&members, "  alignas(%d) %s::Args %[2]s;\n", argsAlignment, stage)
		fmt.Fprintf(&calls, "  %s::run(a.%[1]s);\n  __syncthreads();\n", stage)
	}
	fmt.Fprintf(&out, `
namespace weft {

struct Args {
%s};

extern "C" __global__ void __launch_bounds__(%d, 1) %s(const Args a) {
%s  stage0::signalChain(a.stage0.run);
}

}  // namespace weft
`, &members, ChainThreads, ChainName, &calls)
	return out.String()
}

// AppendStageArgs appends one stage's arguments to those of the stages before it. No stage may be asked
// to signal; the chain always does.
func AppendStageArgs(dst, stage []byte) []byte {
	dst = append(dst, stage...)
	return append(dst, make([]byte, -len(dst)&(argsAlignment-1))...)
}
