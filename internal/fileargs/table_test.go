package fileargs

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/files"
	"github.com/weft/weft/host"
	"github.com/weft/weft/pipeline"
)

func TestAStreamGivesEveryRowEachTimeInPiecesOfAnySize(t *testing.T) {
	want, path := make([]int64, 400_000), filepath.Join(t.TempDir(), "t.csv")
	for i := range want {
		want[i] = int64(i)
	}
	require.NoError(t, files.Write(t.Context(), path, files.Column{Name: "a", Array: exec.ArrayOf(want)}))
	p, err := pipeline.Parse("p.yaml", []byte(`{inputs: {a: "i64[n]", b: i8}, outputs: [a]}`))
	require.NoError(t, err)
	data, err := Open([]Source{{Path: path}, {Path: path}, {Input: "b", Text: "7"}}, p.Inputs, files.Options{})
	require.NoError(t, err)
	defer data.Close()

	for _, pieceBytes := range []int{1, 3 << 20} {
		pieces, err := data.Stream(1, pieceBytes)
		require.NoError(t, err)
		var got [][]int64
		for piece, err := range pieces {
			require.NoError(t, err)
			got = append(got, slices.Clone(host.Elements[int64](piece["a"])))
		}
		assert.Greater(t, len(got), 1)
		assert.True(t, slices.Equal(slices.Concat(want, want), slices.Concat(got...)), "pieces of %d bytes", pieceBytes)
	}
	assert.NotContains(t, data.Arrays, "a")
}
