package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/examples/internal/sample"
	"github.com/weft/weft/exec/exectest"
	"github.com/weft/weft/internal/testenv"
)

type entry struct {
	column int32
	value  float64
}

// checkProduct compares the product of a square matrix and a random vector with a plain loop's.
func checkProduct(t *testing.T, rows [][]entry) {
	random := rand.New(rand.NewPCG(1, 1))
	a, x := matrix{offsets: []int32{0}}, make([]float64, len(rows))
	for r, row := range rows {
		for _, e := range row {
			a.entries, a.columns = append(a.entries, e.value), append(a.columns, e.column)
		}
		a.offsets, x[r] = append(a.offsets, int32(len(a.entries))), random.NormFloat64()
	}

	y, err := multiply(t.Context(), sample.Device(t), a, x)
	require.NoError(t, err)
	require.Len(t, y, len(rows))
	for r, row := range rows {
		var sum, magnitude float64
		for _, e := range row {
			term := e.value * x[e.column]
			sum, magnitude = sum+term, magnitude+math.Abs(term)
		}
		require.InDelta(t, sum, y[r], 1e-12*magnitude, "row %d", r)
	}
}

func TestUnevenRowsMatchPlainGo(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	rows := make([][]entry, 3000)
	for r := range rows {
		for range len(rows) / (1 + random.IntN(2*len(rows))) {
			rows[r] = append(rows[r], entry{random.Int32N(int32(len(rows))), random.NormFloat64()})
		}
	}
	checkProduct(t, rows)
}

func TestAPowerSystemMatchesPlainGo(t *testing.T) {
	rows := readMatrixMarket(t, testenv.Data(t, "bips98_606.mtx"))
	assert.Len(t, slices.Concat(rows...), 34738)
	checkProduct(t, rows)
}

// readMatrixMarket reads a general matrix in coordinate form.
func readMatrixMarket(t *testing.T, path string) (rows [][]entry) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "%") {
			continue
		}
		var (
			row, column int32
			value       float64
		)
		_, err := fmt.Sscan(line, &row, &column, &value)
		require.NoError(t, err)
		if rows == nil { // the first line gives the sizes
			rows = make([][]entry, row)
		} else {
			rows[row-1] = append(rows[row-1], entry{column - 1, value})
		}
	}
	return rows
}

func TestItTakesOneLaunch(t *testing.T) { exectest.Launches(t, newProduct().Graph, 1) }
