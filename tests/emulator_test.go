package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/driver/emulator"
	"github.com/weft/weft/internal/testdevice"
	"github.com/weft/weft/pipeline"
)

// The tests here run generated CUDA whatever -backends says, so a machine with no GPU runs some too.

func emulated(t *testing.T, seed uint64, compiler driver.Compiler, options ...exec.Option) []backend {
	return []backend{{"emulator", testdevice.Over(t, testdevice.EmulatorDriver(t, emulator.Options{Seed: seed}), compiler, options...)}}
}

func TestFusedCasesOnTheEmulator(t *testing.T) {
	forEachCase(t, []string{"fusion"}, func(t *testing.T, c testCase, p *pipeline.Pipeline) {
		fused := compile(t, emulated(t, 0, emulator.Compile), p.Graph)[0]
		c.check(t, fused, c.bindings(t, p))
		fused.checkCounts(t, c.bindings(t, p))
	})
}

func TestAFewRandomGraphsOnTheEmulator(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			layouts := []layout{randomLayout(seed, 40), randomLayout(seed, 9000)}
			assert.Positive(t, anyGraph.randomProgram(seed, []uint32{1, 2, 3}).check(t, emulated(t, seed, emulator.Compile), layouts))
		})
	}
}

func TestEmulatorCatchesPlantedBugs(t *testing.T) {
	t.Parallel()
	p := with(input{"x", "i32[n]", between(1, 9)}).compute("cumsum(x[x > 0])")
	for _, bug := range []struct{ name, right, wrong, symptom string }{
		{name: "none"},
		// It is right whenever blocks happen to run in order, as they mostly do on a real GPU.
		{"a look-back that does not wait", "if (ballot(missing) <= closed) return value;", "return value;", "want"},
		{"a write one place too far", "data[at] = Stored(value);", "data[at + 1] = Stored(value);", "stray access"},
	} {
		t.Run(bug.name, func(t *testing.T) {
			t.Parallel()
			plant := emulator.Edited(func(source string) string {
				assert.True(t, strings.Contains(source, bug.right), "the source has changed, and the bug needs another place")
				return strings.Replace(source, bug.right, bug.wrong, 1)
			})
			fused := compile(t, emulated(t, 1, plant), p.load(t).Graph)[:1]
			if err := p.compare(fused, layout{n: 1 << 15}); bug.symptom == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, bug.symptom)
			}
		})
	}
}
