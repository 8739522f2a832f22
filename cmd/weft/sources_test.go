package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const yearlyCosts = `
inputs:
  day: {type: "time[n]", column: Flight Date, unit: ms}
  cost: {type: "i64[n]", column: Cost $, missing: unknown}
steps: {"years, costs": "group_by(cost[~unknown], year(day)[~unknown])", total: "sum(costs, axis=1)"}
outputs: [years, total]`

// These are the same rows as pandas, Polars and DuckDB write them.
var costFiles = map[string]string{
	"pandas.csv":   ",Flight Date,Cost $\n0,1990-01-08,5.0\n1,1990-12-31,\n2,1991-01-01,7.0\n",
	"pandas.jsonl": `{"Flight Date":631756800000,"Cost $":5.0}` + "\n" + `{"Flight Date":662601600000,"Cost $":null}` + "\n" + `{"Flight Date":662688000000,"Cost $":7.0}`,
	"polars.csv":   "Flight Date,Cost $\n1990-01-08T00:00:00.000000,5\n1990-12-31T00:00:00.000000,\n1991-01-01T00:00:00.000000+0000,7\n",
	"duckdb.json":  `{"Flight Date":"1990-01-08 00:00:00+00","Cost $":5}` + "\n" + `{"Flight Date":"1990-12-31","Cost $":null}` + "\n" + `{"Flight Date":"1991-01-01","Cost $":7}`,
	"p.yaml":       yearlyCosts,
	"costs.csv":    "Cost $\n1\n",
}

func TestOnePipelineReadsTheFilesOfEveryWriter(t *testing.T) {
	inScratch(t, costFiles)
	for in, want := range map[string]string{
		"pandas.csv": "5,7", "pandas.jsonl": "5,7", "polars.csv": "5,7", "duckdb.json": "5,7",
		"p*.csv": "10,14", "pandas.csv --in duckdb.json --in p*.jsonl": "15,21",
	} {
		assert.JSONEq(t, `{"years":[1990,1991],"total":[`+want+`]}`, output(t, "run p.yaml --json --in "+in), in)
	}
	for line, want := range map[string]string{
		"--in pandas.csv --in costs.csv": "input cost is given twice",
		"--in p*.csv --out polars.csv":   "would overwrite the input",
		"--in -":                         "pass --format",
	} {
		_, _, stderr := weft(t, "run p.yaml "+line)
		assert.Contains(t, stderr, want, line)
	}
}

func TestARunReadsAndWritesPipes(t *testing.T) {
	inScratch(t, costFiles)
	in, err := os.Open("pandas.csv")
	require.NoError(t, err)
	defer in.Close()
	defer func(old *os.File) { os.Stdin = old }(os.Stdin)
	os.Stdin = in
	assert.Equal(t, "years,total\n1990,5\n1991,7\n", output(t, "run p.yaml --in - --out - --format csv"))
}
