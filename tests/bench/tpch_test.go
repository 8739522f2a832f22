package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec/exectest"
)

// README.md says how the answers were made.
func TestQueriesGiveDuckDBsAnswers(t *testing.T) {
	e, shared := cpuEngine(t), new(pantry)
	cases, err := selection{workloads: []string{queries}, sizes: []string{"600000"}}.cases()
	require.NoError(t, err)
	for _, c := range cases {
		got, err := e.expect(t.Context(), c, shared.inputs(c))
		require.NoError(t, err, c.name)
		assert.NoError(t, checkAnswer(c, got, "testdata/tpch"))
		if p := parseQuery(c.pipeline); p.Expect.Launches != nil {
			exectest.Launches(t, p.Graph, *p.Expect.Launches)
		}
	}
}
