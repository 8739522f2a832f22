package emulator_test

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/driver/emulator"
	"github.com/weft/weft/internal/testenv"
)

//go:embed testdata/scan.cu
var scanSource string

// rig is an entered device whose resources last as long as the test.
type rig struct {
	driver.Driver
	t *testing.T
}

func open(t *testing.T, o emulator.Options) rig {
	d, err := emulator.New(o)
	testenv.Need(t, testenv.Emulator, err)
	require.NoError(t, d.Enter())
	t.Cleanup(func() {
		d.Leave()
		assert.NoError(t, d.Close())
	})
	return rig{d, t}
}

func (r rig) load(compile driver.Compiler, source string) driver.Function {
	image, err := compile(source, 90)
	require.NoError(r.t, err)
	module, function, err := r.Load(image, "kernel")
	require.NoError(r.t, err)
	r.t.Cleanup(func() { assert.NoError(r.t, r.Unload(module)) })
	return function
}

// kernel loads a kernel with the given body, which sees its argument as `unsigned* x`.
func (r rig) kernel(body string) driver.Function {
	return r.load(emulator.Compile, `struct Args { unsigned* x; };
		extern "C" __global__ void kernel(Args a) { unsigned* x = a.x; unsigned t = threadIdx.x;
		`+body+"}")
}

// words returns pinned memory, which the test and its kernels both reach.
func (r rig) words(n int) []uint32 {
	b, err := r.AllocHost(4 * n)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { assert.NoError(r.t, r.FreeHost(b)) })
	return unsafe.Slice((*uint32)(unsafe.Pointer(&b[0])), n)
}

func launch(f driver.Function, grid, block int, buffers ...[]uint32) driver.Launch {
	l := driver.Launch{Function: f, Grid: grid, Block: block}
	for _, b := range buffers {
		l.Args = binary.NativeEndian.AppendUint64(l.Args, uint64(uintptr(unsafe.Pointer(&b[0]))))
	}
	return l
}

// scanHolds runs scan.cu under several seeds and returns the first thing to go wrong.
func scanHolds(t *testing.T, compile driver.Compiler) error {
	const tiles, threads = 50, 128
	r := open(t, emulator.Options{Seed: 1})
	scan, x, state := r.load(compile, scanSource), r.words(tiles*threads), r.words(2*(tiles+1))
	for range 10 {
		clear(state)
		for i := range x {
			x[i] = uint32(i)
		}
		if err := r.Launch(launch(scan, tiles, threads, x, state), 0); err != nil {
			return err
		}
		for i, sum := range x {
			if sum != uint32(i*(i+1)/2) {
				return fmt.Errorf("wrong sum at %d", i)
			}
		}
	}
	return nil
}

func TestLookBackScanIsRightInEveryOrder(t *testing.T) {
	assert.NoError(t, scanHolds(t, emulator.Compile))
}

func TestPlantedBugsAreCaught(t *testing.T) {
	for name, c := range map[string]struct{ old, bug, want string }{
		"a partial taken for a total": {"slot & kTotal", "slot", "wrong sum"},
		"no wait for the slot":        {"== 0) __nanosleep(20)", "== 0) break", "wrong sum"},
		"a missing barrier":           {"__syncthreads();  // warps", "", "wrong sum"},
		"tiles by block index":        {"atomicAdd(a.state, 1)", "blockIdx.x", "deadlock"},
		"a store one too far":         {"*x = before", "x[1] = before", "stray access"},
	} {
		t.Run(name, func(t *testing.T) {
			plant := func(source string) string { return strings.Replace(source, c.old, c.bug, 1) }
			assert.ErrorContains(t, scanHolds(t, emulator.Edited(plant)), c.want)
		})
	}
}

func TestIntrinsicsGiveCUDAsResults(t *testing.T) {
	// Each is evaluated by all of a block of 40 threads, and read from thread 13.
	cases := []struct {
		expression string
		want       uint32
	}{
		{"__shfl_sync(~0u, t, 35)", 3},
		{"__shfl_sync(~0u, t, 1, 8)", 9},
		{"__shfl_up_sync(~0u, t, 5, 8)", 8},
		{"__shfl_up_sync(~0u, t, 6, 8)", 13},
		{"__shfl_down_sync(~0u, t, 2, 16)", 15},
		{"__shfl_down_sync(~0u, t, 3, 16)", 13},
		{"__shfl_xor_sync(~0u, t + 0.5, 1) * 2", 25},
		{"__ballot_sync(~0u, t & 2)", 0xcccccccc},
		{"__ballot_sync(t & 1 ? 0xaaaaaaaa : 0x55555555, t < 8)", 0xaa},
		{"__any_sync(~0u, t == 31) + 2 * __all_sync(~0u, t < 31)", 1},
		{"__match_any_sync(~0u, t / 4)", 0xf000},
		{"__syncthreads_count(t % 2) + __syncthreads_or(t == 39)", 21},
		{"__clz(0) + __clzll(1) + __ffs(8) + __popcll(~0ull)", 163},
		{"__brev(t)", 0xb0000000},
		{"__byte_perm(0x33221100, 0x77665544, 0x7150)", 0x77115500},
		{"__umulhi(~0u, t) + __umul64hi(1ull << 63, 4)", 14},
		{"(__int128(t) << 70) / (__int128(1) << 69 | t)", 25},
		{"__float_as_uint(sqrtf(t + 3) + pow(2.0, -1.0))", 0x40900000},
	}
	var body strings.Builder
	for i, c := range cases {
		fmt.Fprintf(&body, "if (unsigned v = %s; t == 13) x[%d] = v;\n", c.expression, i)
	}
	r := open(t, emulator.Options{})
	got := r.words(len(cases))
	require.NoError(t, r.Launch(launch(r.kernel(body.String()), 1, 40, got), 0))
	for i, c := range cases {
		assert.Equal(t, c.want, got[i], c.expression)
	}
}

func TestMisbehaviourIsAnErrorAndTheNextLaunchWorks(t *testing.T) {
	for name, c := range map[string]struct{ body, want string }{
		"write just past the end": {"x[7] = 1;", "stray write past the end of the allocation of 28 bytes"},
		"write before the start":  {"x[-1] = 1;", "stray write before the start"},
		"read past the end":       {"x[0] = x[9];", "offset 36 in the allocation of 28 bytes"},
		"null pointer":            {"x[0] = *(unsigned*)(x[0] & 0ul);", "stray access"},
		"misaligned vector":       {"x[0] = (*(uint4*)(x + 1)).y;", "misaligned access"},
		"shared index":            {"__shared__ int s[63]; s[t] = 1;", "index 63 is outside its array (kernel.cu:3)"},
		"too much shared memory":  {"__shared__ int s[12289]; s[t] = 1;", "bytes of shared memory"},
		"barrier skipped":         {"if (t < 40) __syncthreads();", "only 40 of 64 threads"},
		"two barriers":            {"if (t < 32) __syncthreads();\nelse __syncthreads();", "divergent barrier"},
		"vote skipped":            {"if (t != 5) __syncwarp();", "divergent warp"},
		"endless wait":            {"while (x[0]) __nanosleep(1);", "deadlock"},
		"endless loop":            {"while (x[0]) {}", "time limit"},
		"endless recursion":       {"kernel(a);", "stray access"},
	} {
		t.Run(name, func(t *testing.T) {
			r := open(t, emulator.Options{TimeLimit: time.Second})
			x := r.words(7)
			err := r.Launch(launch(r.kernel(c.body), 3, 64, x), 0)
			assert.ErrorIs(t, err, driver.IllegalAddress)
			assert.ErrorContains(t, err, c.want)

			x[0] = 0
			require.NoError(t, r.Launch(launch(r.kernel("__syncthreads(); atomicAdd(x, 1);"), 3, 64, x), 0))
			assert.EqualValues(t, 3*64, x[0])
		})
	}
}

func TestEachBlockStartsWithItsOwnPoisonedSharedMemory(t *testing.T) {
	r := open(t, emulator.Options{})
	x := r.words(100)
	f := r.kernel("__shared__ unsigned s; s += blockIdx.x; __nanosleep(1); x[blockIdx.x] += s;")
	require.NoError(t, r.Launch(launch(f, len(x), 1, x), 0))
	for block, got := range x {
		assert.Equal(t, uint32(2*0xa5a5a5a5+block), got)
	}
}

func TestTheSeedDecidesTheOrder(t *testing.T) {
	order := func(seed uint64) []uint32 {
		r := open(t, emulator.Options{Seed: seed})
		x := r.words(1 + 20*32)
		x[0] = 1
		require.NoError(t, r.Launch(launch(r.kernel("x[atomicAdd(x, 1)] = blockIdx.x * 32 + t;"), 20, 32, x), 0))
		return x
	}
	assert.Equal(t, order(1), order(1))
	assert.NotEqual(t, order(1), order(2))
}

func TestGraphNodesRunInAnyOrderThatDependenciesAllow(t *testing.T) {
	r := open(t, emulator.Options{})
	x := r.words(1)
	appendDigit := r.kernel("if (t == 0) x[0] = 10 * x[0] + blockDim.x;")
	node := func(digit int, after ...int) driver.Node {
		return driver.Node{Launch: launch(appendDigit, 1, digit, x), After: after}
	}
	g, err := r.NewGraph([]driver.Node{node(1), node(2, 0), node(9), node(4, 1, 2)})
	require.NoError(t, err)
	require.NoError(t, g.Update(2, node(3).Launch))
	var orders []uint32
	for range 40 {
		x[0] = 0
		require.NoError(t, g.Launch(0))
		orders = append(orders, x[0])
	}
	slices.Sort(orders)
	assert.Equal(t, []uint32{1234, 1324, 3124}, slices.Compact(orders))
	assert.NoError(t, g.Destroy())
}

func TestCopiesAreCheckedAndFreedMemoryFaults(t *testing.T) {
	r := open(t, emulator.Options{})
	pinned, err := r.AllocHost(4)
	require.NoError(t, err)
	p, err := r.Alloc(6)
	require.NoError(t, err)

	copy(pinned, "weft")
	require.NoError(t, r.Upload(p, pinned, 0))
	require.NoError(t, r.Zero(p+3, 1, 0))
	require.NoError(t, r.Download(pinned, p+1, 0))
	assert.Contains(t, []string{"ef\x00\xa5", "ef\x00\x5a"}, string(pinned))
	assert.ErrorIs(t, r.Upload(p+3, pinned, 0), driver.InvalidValue)
	assert.ErrorContains(t, r.Upload(p, make([]byte, 4), 0), "pinned")
	assert.True(t, r.Owns(p+5))

	require.NoError(t, r.FreeHost(pinned))
	require.NoError(t, r.Free(p))
	assert.ErrorIs(t, r.Free(p), driver.InvalidValue)
	l := launch(r.kernel("*x = 1;"), 1, 1)
	l.Args = binary.NativeEndian.AppendUint64(nil, uint64(p))
	assert.ErrorContains(t, r.Launch(l, 0), "in freed memory")
}

func TestCallsNeedEnterAndCloseReportsLeaks(t *testing.T) {
	d, err := emulator.New(emulator.Options{})
	testenv.Need(t, testenv.Emulator, err)
	_, err = d.NewStream()
	assert.ErrorContains(t, err, "outside Enter and Leave")

	require.NoError(t, d.Enter())
	_, err = d.NewStream()
	require.NoError(t, err)
	d.Leave()
	assert.ErrorContains(t, d.Close(), "1 streams")
}

func TestCompileErrorsNameTheLine(t *testing.T) {
	open(t, emulator.Options{})
	_, err := emulator.Compile("\nint f() { return missing; }", 90)
	assert.ErrorContains(t, err, "kernel.cu:2")
}
