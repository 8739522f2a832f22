package pipeline_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/jsonform/jsontest"
	"github.com/weft/weft/internal/testdevice"
	"github.com/weft/weft/pipeline"
)

const fullDocument = `
name: moves
description: >-
  Large
  moves
inputs:
  price: &series f32[n]
  other: *series
  trades: list<list<i8>>
  speed: {type: "f64[n, 3]", fill: .nan, unit: ms}
params:
  limit: {type: f32, default: 0.05}
  count: u8
steps:
  days: flatnonzero(drop > limit)
  drop: 1 - price / cummax(price)
  high, low: partition(price, price > count)
outputs: [days, low, speed]
expect: {launches: 2}
`

func TestLoadDescribesTheDocument(t *testing.T) {
	path := filepath.Join(t.TempDir(), "moves.yaml")
	require.NoError(t, os.WriteFile(path, []byte("\ufeff"+fullDocument), 0o600))
	p, err := pipeline.Load(path)
	require.NoError(t, err)

	assert.Equal(t, []string{"moves", "Large moves"}, []string{p.Name, p.Description})
	var inputs []string
	for _, in := range p.Inputs {
		inputs = append(inputs, in.Name+": "+in.Type.String())
	}
	assert.Equal(t, []string{"price: f32[n]", "other: f32[n]", "trades: list<list<i8>>", "speed: f64[n, 3]"}, inputs)
	assert.Nil(t, p.Inputs[0].Fill)
	assert.Equal(t, "NaN", p.Inputs[3].Fill.String())
	assert.Equal(t, time.Millisecond, p.Inputs[3].Unit)
	assert.Equal(t, []pipeline.Param{{"limit", graph.F32, new(graph.ScalarOf[float32](0.05))}, {"count", graph.U8, nil}}, p.Params)
	assert.Equal(t, []string{"days", "low", "speed"}, p.Outputs)
	assert.Equal(t, new(2), p.Expect.Launches)
}

// evaluate returns the type and the value of the output y, given the input x = [100, -3, 7].
func evaluate(t *testing.T, steps string) string {
	t.Helper()
	p, err := pipeline.Parse("p.yaml", []byte("inputs:\n  x: i8[n]\noutputs: [y]\nsteps:\n  "+strings.ReplaceAll(steps, "; ", "\n  ")))
	require.NoError(t, err)
	program, err := testdevice.CPU(t).Compile(p.Graph)
	require.NoError(t, err)
	result, err := program.Run(t.Context(), exec.BindArray("x", exec.ArrayOf([]int8{100, -3, 7})))
	require.NoError(t, err)
	y, err := result.Array("y")
	require.NoError(t, err)
	return y.Values.Type.String() + " " + jsontest.Text(y)
}

func assertValues(t *testing.T, cases map[string]string) {
	t.Helper()
	for steps, want := range cases {
		assert.Equal(t, want, evaluate(t, steps), steps)
	}
}

func TestLiteralsAndSizesAreWeak(t *testing.T) {
	assertValues(t, map[string]string{
		"y: x + 100":                      "i8 [-56,97,107]",
		"y: x * 0.5":                      "f64 [50.0,-1.5,3.5]",
		"y: f16(x) * (1 / (n + 1))":       "f16 [25.0,-0.75,1.75]",
		"y: x + len(x)":                   "i8 [103,0,10]",
		"y: x + i64(n)":                   "i64 [103,0,10]",
		"y: x + k; k: 1":                  "i8 [101,-2,8]",
		"y: (x > 0) + 1":                  "i64 [2,1,2]",
		"y: where(x > 0, 1, 0) + x":       "i64 [101,-3,8]",
		"y: minimum(x, n * 100)":          "i8 [100,-3,7]",
		"y: x < n * 100":                  "bool [true,true,true]",
		"y: u64(x) > x":                   "bool [false,true,false]",
		"y: x / 1000":                     "f64 [0.1,-0.003,0.007]",
		"y: f16(1) + bf16(1)":             "f32 2.0",
		"y: clip(x, u8(0), f16(9))":       "f16 [9.0,0.0,7.0]",
		"y: max(f32(x), initial=inf)":     `f32 "Infinity"`,
		"y: true":                         "bool true",
		"y: -.inf":                        `f64 "-Infinity"`,
		"y: add(x, b=1)":                  "i8 [101,-2,8]",
		"y: sum(x, None, dtype=None)":     "i64 104",
		"y: concat((x, [1]))":             "i64 [100,-3,7,1]",
		"y: shift(x > 0, 1, fill=1)":      "bool [true,true,false]",
		"y: reshape(iota(2), [1, 2]) * n": "i64 [[0,3]]",
	})
}

func TestIntegerLiteralsAreExact(t *testing.T) {
	assertValues(t, map[string]string{
		"y: (1 << 100) // pow(2, 98)": "i64 4",
		"y: (1 << 64) - 1":            "u64 18446744073709551615",
		"y: i128(x[0]) + (1 << 70)":   "i128 1180591620717411303524",
		"y: stack(7 // -2, -7 % 2)":   "i64 [-4,1]",
		"y: x[-k]; k: 1 + 1":          "i8 -3",
		"y: x + -128":                 "i8 [-28,125,-121]",
	})
}

func TestNamesHideConstantsAndSizesButNotOperations(t *testing.T) {
	assertValues(t, map[string]string{
		"y: sum(sum); sum: x * 0 + 1":                                    "i64 3",
		"y: n + inf; n: 10; inf: 20":                                     "i64 30",
		"y: i8; i8: sum(x, dtype=i8)":                                    "i8 104",
		`y: a; a: "reduce(lambda a, y: a + y + z, x, identity=0)"; z: 0`: "i8 104",
	})
}

func chain(steps int) []byte {
	return []byte("inputs:\n  s0: f32[n]\noutputs: [s10000]\nsteps:\n" + lines(steps, "  s%d: s%d * 0.5 + 1"))
}

func TestTenThousandStepsLoad(t *testing.T) {
	_, err := pipeline.Parse("p.yaml", chain(10_000))
	assert.NoError(t, err)
}

func BenchmarkParseTenThousandSteps(b *testing.B) {
	text := chain(10_000)
	for b.Loop() {
		_, err := pipeline.Parse("p.yaml", text)
		require.NoError(b, err)
	}
}

func TestSchemaTakesTheDocumentAndRefusesErrors(t *testing.T) {
	description, err := jsonschema.UnmarshalJSON(bytes.NewReader(pipeline.Schema()))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("weft.json", description))
	schema, err := compiler.Compile("weft.json")
	require.NoError(t, err)

	validate := func(edits ...string) error {
		text, err := yaml.YAMLToJSON([]byte(strings.NewReplacer(append(edits, ".nan", "0")...).Replace(fullDocument)))
		require.NoError(t, err)
		var document any
		require.NoError(t, json.Unmarshal(text, &document))
		return schema.Validate(document)
	}
	assert.NoError(t, validate())
	for right, wrong := range map[string]string{"outputs": "output", "fill": "default", "unit: ms": "unit: h", "u8": "u8[n]", "f64": "float", "launches": "launch"} {
		assert.Error(t, validate(right, wrong), wrong)
	}
}
