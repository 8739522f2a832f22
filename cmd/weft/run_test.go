package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunGivesTheExamplesTheirAnswersFusedOrNot(t *testing.T) {
	inScratch(t, nil)
	for line, want := range map[string]string{
		"examples/drawdown.yaml --in examples/prices.csv":                    `{"worst":0.125,"day":4}`,
		"examples/argwhere.yaml --in image=examples/image.json":              `{"spots":[[0,1],[1,3],[2,0]]}`,
		"examples/argwhere.yaml --in image=[[0,3],[4,0]] --set threshold=3":  `{"spots":[[1,0]]}`,
		"examples/large_moves.yaml --in examples/prices.csv":                 `{"days":[3,4,5,8],"traded":[2400,5500,5500,8200]}`,
		"examples/large_moves.yaml --in examples/prices.csv --set limit=0.9": `{"days":[],"traded":[]}`,
	} {
		assert.Equal(t, want+"\n", output(t, "run --json "+line))
		assert.Equal(t, want+"\n", output(t, "run --json --no-fuse --device cpu --memory-limit 1GiB "+line))
	}
}

func TestRunShowsTheEndsOfLongOutputs(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": `
inputs: {x: list<i8>}
steps: {long: iota(1000), grid: "reshape(iota(4), [2, 2])", total: sum(x)}
outputs: [long, grid, x, total]`})
	assert.Equal(t, `long: i64[1000] = [0, 1, 2, 3, ..., 996, 997, 998, 999]
grid: i64[2, 2] =
  [[0, 1],
   [2, 3]]
x: list<i8>, 2 rows, 1 value =
  [[],
   [7]]
total: i64 = 7
`, output(t, "run p.yaml --in x=[[],[7]]"))
}

func TestRunShowsTheEndsOfManyRows(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": "inputs: {x: list<i8>, m: 'i8[n, k]'}\noutputs: [x, m]"})
	rows := "[[1,2]," + strings.Repeat("[0,0],", 1500) + "[3,4]]"
	ends := " =\n  [[1, 2],\n" + strings.Repeat("   [0, 0],\n", 3) + "   ...,\n" + strings.Repeat("   [0, 0],\n", 3) + "   [3, 4]]\n"
	assert.Equal(t, "x: list<i8>, 1,502 rows, 3,004 values"+ends+"m: i8[1502, 2]"+ends, output(t, "run p.yaml --in x="+rows+" --in m="+rows))
}

func TestOutputsFeedAnotherRun(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": centred})
	stdout := output(t, "run p.yaml --in x=[1,3] --out moved=m.parquet --out all.json")
	assert.Equal(t, "moved: f32[2], written to m.parquet, all.json\nat: i64[1], written to all.json\n", stdout)
	assert.JSONEq(t, `{"moved":[-2,0],"at":[0]}`, contents(t, "all.json"))
	assert.JSONEq(t, `{"moved":[-4,0],"at":[0]}`, output(t, "run p.yaml --in x=m.parquet --set scale=2 --json"))
}

func TestOneOutputThatCannotBeWrittenLeavesNone(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": centred, "old.npy": "old"})
	status, _, stderr := weft(t, "run p.yaml --in x=[1,3] --out at=old.npy --out all.csv")
	assert.Equal(t, exitFault, status)
	assert.Contains(t, stderr, "moved has 2 rows and at has 1")
	assert.Equal(t, "old", contents(t, "old.npy"))
	names, err := filepath.Glob("*")
	require.NoError(t, err)
	assert.Equal(t, []string{"examples", "old.npy", "p.yaml"}, names)
}

func TestTheOptionsThatMessagesNameMendACSV(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": centred, "t.csv": "Prices\nday|X\n1|1,500\n2|2\nTotal|3,500\n"})
	line := "run p.yaml --in t.csv"
	_, _, stderr := weft(t, line)
	assert.Contains(t, stderr, "--totals skip")
	_, _, stderr = weft(t, line+" --totals skip")
	assert.Contains(t, stderr, "--decimal-comma")
	assert.JSONEq(t, `{"moved":[-0.5,0],"at":[0]}`, output(t, line+" --decimal-comma --totals skip --json"))
}

// Each case gives the text of a file, the declaration of an input x, and either its value or words of the error.
func TestFileCases(t *testing.T) {
	for line := range strings.Lines(contents(t, "testdata/files.jsonl")) {
		c := decoded[struct {
			Name, File, Text string
			Input, Want      json.RawMessage
			Fault            []string
		}](t, line)
		t.Run(c.Name, func(t *testing.T) {
			inScratch(t, map[string]string{c.File: c.Text, "p.yaml": fmt.Sprintf("inputs: {x: %s}\noutputs: [x]", c.Input)})
			status, stdout, stderr := weft(t, "run p.yaml --json --in "+c.File)
			if c.Fault == nil {
				assert.JSONEq(t, fmt.Sprintf(`{"x":%s}`, c.Want), stdout, stderr)
			}
			for _, word := range c.Fault {
				assert.Equal(t, exitFault, status)
				assert.Contains(t, stderr, word)
			}
		})
	}
}

func TestFlagsSettleEmptyRowsAndTheEncoding(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": "inputs: {x: {type: list<u8>, fill: 0}}\noutputs: [x]", "t.csv": "x\n\xe9\n\na\n"})
	assert.JSONEq(t, `{"x":[[195,169],[],[97]]}`, output(t, "run p.yaml --in t.csv --json --encoding latin1 --empty-rows keep"))
}
