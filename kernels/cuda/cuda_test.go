package cuda_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/golden"
	"github.com/weft/weft/internal/kerneltest"
	"github.com/weft/weft/internal/nvrtc"
	"github.com/weft/weft/internal/plantest"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner"
)

func kernels(t *testing.T, steps ...string) []*planner.Kernel {
	return planner.New(plantest.Module(t, steps...), planner.Options{}).Kernels
}

// generate returns the first kernel of steps, for a run of extent e.
func generate(t *testing.T, e fusion.Extent, steps ...string) *cuda.Kernel {
	p := kernels(t, steps...)[0].Program
	return cuda.Generate(p, cuda.BucketOf(p, e, false, h100), h100)
}

var (
	h100  = cuda.TargetFor(90)
	large = fusion.Extent{Len: 1 << 28}
)

func TestGoldenKernels(t *testing.T) {
	for name, step := range map[string]string{
		"argwhere":    "argwhere(m > 0.5)",
		"drawdown":    "argmax(1 - x / cummax(x))",
		"segment_sum": "sum(rows, axis=-1)",
	} {
		t.Run(name, func(t *testing.T) {
			k := generate(t, large, "result: "+step)
			_, generated, _ := strings.Cut(k.Source, "// ---- "+k.Name+"\n\n")
			golden.Equal(t, name+".cu", generated)
		})
	}
}

func TestSourceHoldsNoUserText(t *testing.T) {
	named := generate(t, large, "_hidden_step: cumsum(x)", "secret: 1 // i32(_hidden_step)")
	assert.Equal(t, generate(t, large, "_a: cumsum(x)", "b: 1 // i32(_a)").Source, named.Source)
	assert.NotRegexp(t, "secret|hidden", named.Source)
}

func TestRowsGetThreadsByWidth(t *testing.T) {
	const multiprocessors = 132
	threadsPerRow := func(rows, width int64) int {
		e := fusion.Extent{Len: rows * width, Rows: rows, Width: width, Stride: 1}
		l := generate(t, e, "result: argmin(m, axis=-1)").Launch(e)
		return l.Blocks * l.Threads / int(rows)
	}
	assert.Equal(t, 1, threadsPerRow(1<<20, 8))
	assert.Equal(t, 4, threadsPerRow(1<<20, 128))
	assert.Equal(t, 32, threadsPerRow(1<<20, 4096))
	assert.Greater(t, threadsPerRow(16, 1<<22), 256*multiprocessors/16)
}

// Each of these strains a kernel's shared memory, registers or arguments in its own way.
var demanding = map[string][]string{
	"wide kept values":     {"a: cumsum(f64(x))[x > 0]", "b: cummax(wide)[x > 0]", "c: cummin(wide)[y > 0]", "d: argwhere(reshape(x, (-1, 2, 2, 2, 2, 2)))"},
	"many row reductions":  {"a: var(rows, axis=-1)", "b: argmax(rows[rows > 0], axis=-1)", "c: sum(cumsum(f64(rows), axis=-1), axis=-1)"},
	"many column scans":    {"a: ema(m, 0.5, axis=0)", "b: var(m, axis=0)", "c: cummax(i128(m), axis=0)"},
	"a sort of wide keys":  {"a: sort(wide)"},
	"a long chain of maps": plantest.Chain(150, "@ * # + y", "exp(@)"),
}

func TestEveryBucketCompilesForTheOldestAndNewestDevices(t *testing.T) {
	testenv.Need(t, testenv.NVRTC, nvrtc.Available())
	for name, steps := range demanding {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			all := kernels(t, steps...)
			for _, k := range []*planner.Kernel{all[0], all[len(all)-1]}[:min(len(all), 2)] {
				for i, bucket := range cuda.Buckets(k.Program, h100) {
					arch := []int{75, 120}[i%2]
					warnings, _, err := kerneltest.Report(cuda.Generate(k.Program, bucket, cuda.TargetFor(arch)).Source, arch)
					require.NoError(t, err)
					assert.Empty(t, warnings)
				}
			}
		})
	}
}

func TestSourceDependsOnTheCapabilityAlone(t *testing.T) {
	odd := cuda.TargetOf(driver.Info{Arch: 90, Multiprocessors: 3, Limits: driver.Limits{ThreadsPerSM: 512, L2Cache: 1 << 20}})
	p := kernels(t, "result: cumsum(x[x > 0])")[0].Program
	for _, b := range cuda.Buckets(p, h100) {
		assert.Equal(t, cuda.Generate(p, b, h100).Source, cuda.Generate(p, b, odd).Source)
	}
}

func TestLaunchBoundsFitTheSM(t *testing.T) {
	p := kernels(t, "result: flatnonzero(text)")[0].Program
	blocks := func(arch int) string {
		k := cuda.Generate(p, cuda.BucketOf(p, large, false, h100), cuda.TargetFor(arch))
		return regexp.MustCompile(`__launch_bounds__\(Threads, (\d+)\)`).FindStringSubmatch(k.Source)[1]
	}
	assert.Equal(t, "8", blocks(90))
	assert.Equal(t, "3", blocks(75), "each has just over 16 of the 64 KiB of shared memory")
	assert.Equal(t, "3", blocks(990), "an unknown GPU gets the smallest SM")
}

func TestTheCacheSizeSteersTheBucket(t *testing.T) {
	p, e := kernels(t, "result: sum(x)")[0].Program, fusion.Extent{Len: 1 << 22}
	assert.Equal(t, "medium", cuda.BucketOf(p, e, false, h100).String())
	assert.Equal(t, "large", cuda.BucketOf(p, e, false, cuda.TargetFor(75)).String())
}

func TestAForcedBucketIsTheNextThatTheKernelHas(t *testing.T) {
	forced := func(step string, wide bool) (names []string) {
		for _, name := range cuda.BucketNames() {
			names = append(names, cuda.BucketOf(kernels(t, step)[0].Program, fusion.Extent{Len: 5}, wide, h100.ForcingBucket(name)).String())
		}
		return names
	}
	assert.Equal(t, cuda.BucketNames(), forced("result: cumsum(x)", false))
	assert.Equal(t, []string{"small", "small", "medium", "large", "huge"}, forced("result: sum(x)", false))
	assert.Equal(t, []string{"tiny", "small", "large", "large", "huge"}, forced("result: sum(rows, axis=-1)", false))
	assert.Equal(t, []string{"huge", "huge", "huge", "huge", "huge"}, forced("result: sum(x)", true))
}

func TestAReportIsReadOnlyWhenWhole(t *testing.T) {
	value := make([]byte, 8)
	report := cuda.Report{1<<32 | 0x04030201}
	assert.False(t, report.Read(value))
	report[1] = 1 << 32
	assert.True(t, report.Read(value))
	assert.Equal(t, []byte{1, 2, 3, 4, 0, 0, 0, 0}, value)
}
