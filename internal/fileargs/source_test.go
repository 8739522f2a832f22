package fileargs

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/files"
	"github.com/weft/weft/internal/jsonform/jsontest"
	"github.com/weft/weft/pipeline"
)

func TestSourcesAreParsed(t *testing.T) {
	for argument, want := range map[string]Source{
		"t.parquet":         {Path: "t.parquet"},
		"./day=1/t.csv":     {Path: "./day=1/t.csv"},
		"x=a.npy":           {Input: "x", Path: "a.npy"},
		"x=c:d/t.CSV:a: b":  {Input: "x", Path: "c:d/t.CSV", Column: "a: b"},
		"x=[1,2]":           {Input: "x", Text: "[1,2]"},
		"x=-1.5":            {Input: "x", Text: "-1.5"},
		`x=["t.csv:price"]`: {Input: "x", Text: `["t.csv:price"]`},
	} {
		got, err := ParseSource(argument)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestSourcesBindInputs(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("t.csv", []byte("a,b,c\n1,2,3\n"), 0o600))
	p, err := pipeline.Parse("p.yaml", []byte(`{inputs: {a: "i8[n]", b: "i8[n]", d: "i8[n, k]"}, outputs: [a]}`))
	require.NoError(t, err)
	load := func(sources ...Source) (*Data, error) { return Load(sources, p.Inputs, files.Options{}) }

	data, err := load(Source{Path: "t.csv"}, Source{Input: "b", Text: "[9]"})
	require.NoError(t, err)
	defer data.Close()
	assert.Equal(t, "[1]", jsontest.Text(data.Arrays["a"]))
	assert.Equal(t, "[9]", jsontest.Text(data.Arrays["b"]), "a named source comes first")
	assert.ErrorContains(t, data.Complete(), `no column is named "d"; the columns are "a", "b", "c"`)

	for column, want := range map[string]string{"": "[[1,2,3]]", "c,a": "[[3,1]]"} {
		data, err := load(Source{Input: "d", Path: "t.csv", Column: column})
		require.NoError(t, err)
		assert.Equal(t, want, jsontest.Text(data.Arrays["d"]))
		require.NoError(t, data.Close())
	}

	_, err = load(Source{Input: "a", Path: "t.csv"}, Source{Input: "a", Text: "[9]"})
	assert.ErrorContains(t, err, "input a is given twice")
	_, err = load(Source{Input: "z", Path: "t.csv"})
	assert.ErrorContains(t, err, `no input "z", only a, b, d`)
}
