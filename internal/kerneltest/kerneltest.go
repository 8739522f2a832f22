// Package kerneltest holds a graph's CUDA kernels to the compiler's report, for each supported GPU.
// It needs NVRTC but no GPU.
package kerneltest

import (
	"flag"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/singleflight"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/nvrtc"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner"
)

// Archs are the compute capabilities that kernels are compiled for.
var Archs = []int{75, 80, 89, 90, 100, 120}

const timedArch = 90

var allArchs = flag.Bool("all-archs", false, "compile every kernel for every compute capability")

// Spill is a spill that is preferred to the lower occupancy that would end it.
type Spill struct {
	Arch   int
	Bucket string
	Bytes  int // the most that a kernel may store
}

// tolerated are the spills that any graph may have. Each pattern matches a kernel's name and bucket.
var tolerated = []struct {
	kernel *regexp.Regexp
	bytes  int
}{
	// A held row must fit its owner, so its kernel cannot take fewer items as others do.
	{regexp.MustCompile(`, held by `), 96},
	// Selection is tuned for three blocks on the H100. Elsewhere it spills a little even with all the registers.
	{regexp.MustCompile(`^weft_select, `), 192},
	// Kernels with tables wait on memory. On the H100 a large join took 15% longer with 64 registers than with 32, which spill.
	{regexp.MustCompile(`^weft_\w*(probe|insert)`), 128},
	// These have 64-bit positions, and serve a top-k of 2^30 elements or more.
	{regexp.MustCompile(`^weft_(gather|count_scatter|count_scatter_gather), huge`), 48},
}

// Compile compiles the kernels of g's plans for the smallest and the largest inputs, in every size bucket
// and for the Archs that are due. It fails the test on any warning, and on any spill but those allowed. That takes
// minutes, so it skips the test unless WEFT_REQUIRE names nvrtc. The compiler's logs are kept in the kernel cache.
func Compile(t *testing.T, g *graph.Graph, allowed ...Spill) {
	if !testenv.Required(testenv.NVRTC) {
		t.Skip("compiles every kernel only if WEFT_REQUIRE names nvrtc")
	}
	m, err := g.Module()
	require.NoError(t, err)
	for _, arch := range Archs {
		t.Run(fmt.Sprint("sm_", arch), func(t *testing.T) {
			t.Parallel()
			target := cuda.TargetFor(arch)
			family := planner.NewFamily(m, planner.Options{Limits: target.Limits()})
			smallest := family.Select(func(param *ir.Node) elem.Scalar { return elem.Cast.Eval(param.Type, elem.ScalarOf[int64](2)) })
			for source, v := range variants([]*planner.Plan{smallest, family.Large()}, target) {
				if !v.isDue(arch) {
					continue
				}
				warnings, spilled, err := Report(source, arch)
				require.NoError(t, err, "%v", v)
				assert.Empty(t, warnings, "%v", v)
				if spilled > v.allowance(arch, allowed) {
					t.Errorf("%v spills %d bytes: give it more registers in kernels/cuda/tuning.go", v, spilled)
				}
			}
		})
	}
}

type variant struct{ kernel, bucket, config string }

func (v variant) String() string { return fmt.Sprintf("%s, %s (%s)", v.kernel, v.bucket, v.config) }

// isDue reports whether the kernel is to be compiled for arch. To save time, that is only the capability whose
// tunings are timed and one other, which follows from the kernel's name and bucket.
func (v variant) isDue(arch int) bool {
	others := slices.DeleteFunc(slices.Clone(Archs), func(a int) bool { return a == timedArch })
	return *allArchs || arch == timedArch || arch == others[crc32.ChecksumIEEE([]byte(v.kernel+v.bucket))%uint32(len(others))]
}

// allowance returns the most bytes that the kernel may spill.
func (v variant) allowance(arch int, allowed []Spill) (bytes int) {
	for _, s := range allowed {
		if s.Arch == arch && s.Bucket == v.bucket {
			bytes = max(bytes, s.Bytes)
		}
	}
	for _, s := range tolerated {
		if s.kernel.MatchString(v.String()) {
			bytes = max(bytes, s.bytes)
		}
	}
	return bytes
}

// variants returns the plans' kernels by their sources.
func variants(plans []*planner.Plan, target cuda.Target) map[string]variant {
	all := map[string]variant{}
	for _, p := range plans {
		for _, k := range p.Kernels {
			for _, b := range cuda.Buckets(k.Program, target) {
				kernel := cuda.Generate(k.Program, b, target)
				all[kernel.Source] = variant{k.Name, b.String(), kernel.Config()}
			}
		}
		programs, guessed := p.Chainable()
		for _, c := range cuda.Chains(programs, guessed, target) {
			all[c.Source()] = variant{cuda.ChainName, "chain", c.Stages[0].Config()}
		}
	}
	return all
}

var (
	warning = regexp.MustCompile(`(?im)^.*\bwarning\b.*$`)
	spill   = regexp.MustCompile(`(\d+) bytes spill stores`)

	compiling singleflight.Group // different graphs share many kernels
)

// Report compiles source, and returns the compiler's warnings and the bytes that its functions spill.
func Report(source string, arch int) (warnings []string, spilled int, err error) {
	result, err, _ := compiling.Do(fmt.Sprint(arch, source), func() (any, error) { return nvrtc.DefaultCache().Log(source, arch) })
	if err != nil {
		return nil, 0, err
	}
	log := result.(string)
	functions := spill.FindAllStringSubmatch(log, -1)
	if len(functions) == 0 {
		return nil, 0, fmt.Errorf("the compiler's log does not report spills:\n%s", log)
	}
	for _, match := range functions {
		bytes, _ := strconv.Atoi(match[1])
		spilled += bytes
	}
	return warning.FindAllString(log, -1), spilled, nil
}
