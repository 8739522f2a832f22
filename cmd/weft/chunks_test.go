package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const tightLimit = " --memory-limit 32KiB"

// readings returns a table that is several times larger than tightLimit. Its last x is 0.
func readings() string {
	var table strings.Builder
	table.WriteString("x,words\n")
	for i := 9999; i >= 0; i-- {
		fmt.Fprintf(&table, "%d,w%d\n", i, i%13)
	}
	return table.String()
}

func TestFilesBeyondTheLimitGiveTheSameOutputs(t *testing.T) {
	inScratch(t, map[string]string{"t.csv": readings(), "p.yaml": `
inputs: {x: "i64[n]", words: list<u8>}
steps: {running: "cumsum(x + lengths(words))", odd: "argwhere(x % 2)", short: "words[x % 3 == 0]", least: argmin(x)}
outputs: [x, words, running, odd, short, least]`})
	want := output(t, "run p.yaml --in t.csv --json --out x=t.parquet --out words=t.parquet --out x=t.arrow --out words=t.arrow --out x=x.npy")
	for _, in := range []string{"t.csv", "t.parquet", "t.arrow", "x=x.npy --in t.csv"} {
		assert.Equal(t, want, output(t, "run p.yaml --json --in "+in+tightLimit), in)
	}
	for _, out := range []string{"odd=%s.npy", "odd=%s.csv", "short=%s.arrow", "running=%s.parquet", "%s.npz"} {
		output(t, "run p.yaml --in t.csv --out "+fmt.Sprintf(out, "whole"))
		output(t, "run p.yaml --in t.csv --out "+fmt.Sprintf(out, "cut")+tightLimit)
		assert.True(t, contents(t, "whole"+filepath.Ext(out)) == contents(t, "cut"+filepath.Ext(out)), out)
	}
}

func TestARunBeyondTheLimitThatFailsSaysWhyAndLeavesNothing(t *testing.T) {
	inScratch(t, map[string]string{
		"t.csv": readings(), "old.npy": "old",
		"sorted.yaml": "inputs: {x: 'i64[n]'}\nsteps: {moved: sort(x)}\noutputs: [moved]",
		"late.yaml":   "inputs: {x: 'i64[n]'}\nsteps: {moved: 100 // x}\noutputs: [moved]",
	})
	for file, message := range map[string]string{
		"sorted.yaml": "moved: cannot run in chunks: it moves elements",
		"late.yaml":   "moved: division by zero, of 100, at position 9999",
	} {
		status, _, stderr := weft(t, "run "+file+" --in t.csv --out moved=old.npy"+tightLimit)
		assert.Equal(t, exitFault, status)
		assert.Contains(t, stderr, message)
	}
	assert.Equal(t, "old", contents(t, "old.npy"))
	names, err := filepath.Glob("*")
	require.NoError(t, err)
	assert.Equal(t, []string{"examples", "late.yaml", "old.npy", "sorted.yaml", "t.csv"}, names)
}
