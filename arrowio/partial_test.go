package arrowio_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/arrowio"
	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph/dtype"
	"github.com/weft/weft/host"
)

func storedPartial(t *testing.T) (*exec.Partial, []byte) {
	p := &exec.Partial{
		Program: "digest", Inputs: []string{"x"}, Tables: map[string]string{"table": "hash"}, Pass: 1, First: 2, End: 3, Parts: 4, Rows: 5,
		Settings: map[string]exec.Array{"k": exec.ScalarOf(true)},
		Values:   map[string]exec.Array{"wide": exec.ArrayOf([]dtype.Int128{{Hi: -1 << 63, Lo: 1}}), "matrix": exec.ArrayOf([]float32{1, 2}, 1, 2)},
		Outputs:  map[string]exec.Array{"words": host.TextOf([]string{"weft partial, version 9", ""})},
	}
	data, err := arrowio.MarshalPartial(p)
	require.NoError(t, err)
	return p, data
}

func TestAPartialReadsBackTheSame(t *testing.T) {
	want, data := storedPartial(t)
	got, err := arrowio.UnmarshalPartial(data)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestAnyDamageToAPartialIsNoticed(t *testing.T) {
	_, data := storedPartial(t)
	for i := range data {
		damaged := slices.Clone(data)
		damaged[i] ^= 1 << (i % 8)
		_, err := arrowio.UnmarshalPartial(damaged)
		require.Error(t, err, "with a bit of byte %d flipped", i)
		_, err = arrowio.UnmarshalPartial(data[:i])
		require.ErrorContains(t, err, "damaged", "cut to %d bytes", i)
	}
}

func TestAPartialOfAnotherVersionIsNamed(t *testing.T) {
	_, data := storedPartial(t)
	_, err := arrowio.UnmarshalPartial(bytes.ReplaceAll(data, []byte("version 1"), []byte("version 7")))
	assert.EqualError(t, err, "the partial's format is version 7, and this Weft reads version 1")
}
