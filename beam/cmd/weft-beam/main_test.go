package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	osexec "os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/memfs"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/arrowio"
	weftbeam "github.com/weft/weft/beam"
	"github.com/weft/weft/exec"
	"github.com/weft/weft/files"
	"github.com/weft/weft/graph/dtype"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/fileargs"
	"github.com/weft/weft/pipeline"
)

// asCommand, in the environment, makes the test binary act as weft-beam.
const asCommand = "WEFT_BEAM_TEST_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
		return
	}
	beam.Init()
	m.Run()
}

// writeLines writes 64 Parquet files with some columns of TPC-H's lineitem. Every eighth has three row groups, which make two parts, and one has no rows.
func writeLines(t *testing.T) (folder string) {
	folder = t.TempDir()
	r := rand.New(rand.NewPCG(1, 2))
	for file := range 64 {
		rows, groupRows := 300, int64(300)
		if file%8 == 0 {
			groupRows = 100
		} else if file == 5 {
			rows = 0
		}
		letters := func(from string) exec.Array {
			return host.TextOf(draw(rows, func() string { return string(from[r.IntN(len(from))]) }))
		}
		steps := func(n int, step float64) exec.Array {
			return exec.ArrayOf(draw(rows, func() float64 { return float64(1+r.IntN(n)) * step }))
		}
		dates := exec.ArrayOf(draw(rows, func() int64 { return time.Date(1992, 1, r.IntN(2500), 0, 0, 0, 0, time.UTC).UnixMicro() }))
		dates.Values.Type = dtype.Time
		writeParquet(t, filepath.Join(folder, fmt.Sprintf("%02d.parquet", file)), groupRows, map[string]exec.Array{
			"l_returnflag": letters("ANR"), "l_linestatus": letters("FO"), "l_shipdate": dates, "l_quantity": steps(50, 1),
			"l_extendedprice": steps(1e7, 0.01), "l_discount": steps(10, 0.01), "l_tax": steps(8, 0.01),
		})
	}
	return folder
}

func draw[T any](n int, next func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = next()
	}
	return values
}

func writeParquet(t *testing.T, path string, groupRows int64, columns map[string]exec.Array) {
	var fields []arrow.Field
	var arrays [][]arrow.Array
	for name, a := range columns {
		column, err := arrowio.Export(a)
		require.NoError(t, err)
		fields, arrays = append(fields, arrow.Field{Name: name, Type: column.DataType()}), append(arrays, []arrow.Array{column})
	}
	file, err := os.Create(path)
	require.NoError(t, err)
	table := array.NewTableFromSlice(arrow.NewSchema(fields, nil), arrays)
	require.NoError(t, pqarrow.WriteTable(table, file, groupRows, nil, pqarrow.DefaultWriterProps()))
}

// singleRun returns, as JSON, what the pipeline in a file gives for all the rows at once.
func singleRun(t *testing.T, file string, in ...string) string {
	p, err := pipeline.Load(file)
	require.NoError(t, err)
	var sources []fileargs.Source
	for _, argument := range in {
		source, err := fileargs.ParseSource(argument)
		require.NoError(t, err)
		sources = append(sources, source)
	}
	data, err := fileargs.Load(sources, p.Inputs, files.Options{})
	require.NoError(t, err)
	defer data.Close()
	device, err := exec.Open("cpu")
	require.NoError(t, err)
	defer device.Close()
	program, err := device.Compile(p.Graph)
	require.NoError(t, err)
	result, err := program.Run(t.Context(), data.Bindings(nil)...)
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, fileargs.Target{Path: ".json", Outputs: p.Outputs}.Write(&text, result.View))
	return text.String()
}

// embedded runs a job on Prism in this process.
func embedded(t *testing.T, job weftbeam.Job) (string, error) {
	var out strings.Builder
	err := run(t.Context(), job, t.TempDir(), &out)
	return out.String(), err
}

func writePipeline(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "p.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// eachQuery checks that run gives the answers of a single run.
func eachQuery(t *testing.T, run func(t *testing.T, file, in string) string) {
	lines := writeLines(t)
	for file, in := range map[string]string{"tpch/q1.yaml": lines, "drawdown.yaml": "price=" + lines + "/*.parquet:l_extendedprice"} {
		file = filepath.Join("../../../examples", file)
		assert.JSONEq(t, singleRun(t, file, in), run(t, file, in), file)
	}
	const q6 = "../../../examples/tpch/q6.yaml" // a plain sum of floats, whose rounding depends on the cuts
	var want, got map[string]float64
	require.NoError(t, json.Unmarshal([]byte(singleRun(t, q6, lines)), &want))
	require.NoError(t, json.Unmarshal([]byte(run(t, q6, lines)), &got))
	assert.InDeltaMapValues(t, want, got, 1e-6)
}

func TestEmbeddedPrismGivesTheAnswersOfASingleRun(t *testing.T) {
	eachQuery(t, func(t *testing.T, file, in string) string {
		text, err := embedded(t, weftbeam.Job{Name: file, In: []string{in}})
		require.NoError(t, err)
		return text
	})
}

// This process is the server, and the command that it starts is the worker.
func TestAPrismServerGivesTheAnswersOfASingleRun(t *testing.T) {
	free, err := net.Listen("tcp", "localhost:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	_, err = prism.CreateJobServer(t.Context(), prism.Options{Port: free.Addr().(*net.TCPAddr).Port})
	require.NoError(t, err)
	eachQuery(t, func(t *testing.T, file, in string) string {
		command := osexec.CommandContext(t.Context(), os.Args[0], file, "--in", in,
			"--runner=universal", "--endpoint="+free.Addr().String(), "--environment_type=loopback")
		command.Env, command.Stderr = append(os.Environ(), asCommand+"=1"), t.Output()
		text, err := command.Output()
		require.NoError(t, err)
		return string(text)
	})
}

const aboveTheMean = `
inputs: {l_quantity: "i64[n]", weights: "i64[m]"}
steps: {total: "sum(weights[l_quantity % len(weights)])", at: flatnonzero(l_quantity > mean(l_quantity))}
outputs: [total, at]`

func TestRowsGoToNumberedFilesThatARunReplaces(t *testing.T) {
	file, in, out := writePipeline(t, aboveTheMean), []string{writeLines(t), "weights=[1,5,7]"}, t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(out, "at-00003-of-00072.npy"), []byte("left by a bundle that failed"), 0o600))
	text, err := embedded(t, weftbeam.Job{Name: file, In: in, Out: []string{"at=" + filepath.Join(out, "at.npy")}})
	require.NoError(t, err)
	var want struct {
		Total int64
		At    []int64
	}
	require.NoError(t, json.Unmarshal([]byte(singleRun(t, file, in...)), &want))
	assert.JSONEq(t, fmt.Sprintf(`{"total": %d}`, want.Total), text)
	at, err := files.Read[int64](out, "")
	require.NoError(t, err)
	assert.Equal(t, want.At, at)
}

func TestFilesMayLieInOneOfBeamsFileSystems(t *testing.T) {
	memfs.Write("memfs://rows/1.csv", []byte("l_quantity\n1\n9\n"))
	memfs.Write("memfs://rows/2.csv", []byte("l_quantity\n2\n8\n"))
	memfs.Write("memfs://weights.csv", []byte("weights\n10\n1\n"))
	text, err := embedded(t, weftbeam.Job{
		Name: writePipeline(t, aboveTheMean), In: []string{"memfs://rows/*", "memfs://weights.csv"}, Out: []string{"at=memfs://out/at.json"},
	})
	require.NoError(t, err)
	assert.JSONEq(t, `{"total": 22}`, text)
	text, err = embedded(t, weftbeam.Job{Name: writePipeline(t, `{inputs: {at: "i64[n]"}, steps: {s: sum(at)}, outputs: [s]}`), In: []string{"at=memfs://out/*"}})
	require.NoError(t, err)
	assert.JSONEq(t, `{"s": 4}`, text)
}

func TestFailuresNameTheirCause(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.parquet")
	writeParquet(t, path, 2, map[string]exec.Array{"x": exec.ArrayOf([]int64{1, -2, 3, -4, -5, 0})})
	for step, message := range map[string]string{
		"sum(7 // x[x > -3])": path + ": row 5: y: division by zero",
		"sort(x)":             "y: cannot run in chunks",
		"x + 1":               "pass --out y=FILE",
	} {
		file := writePipeline(t, `{inputs: {x: "i64[n]"}, steps: {y: "`+step+`"}, outputs: [y]}`)
		_, err := embedded(t, weftbeam.Job{Name: file, In: []string{path}})
		require.Error(t, err, step)
		assert.Contains(t, causeOf(err), message)
		assert.NotContains(t, causeOf(err), "\n")
	}
}
