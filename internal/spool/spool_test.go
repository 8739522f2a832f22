package spool

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABufferHoldsLittleAndLeavesNoFile(t *testing.T) {
	folder := &Folder{Path: t.TempDir(), Hold: 4}
	b := Buffer{Folder: folder}
	for _, text := range []string{"ab", "", "cde", "f", "a long one", "g"} {
		b.Append([]byte(text))
		assert.LessOrEqual(t, len(b.held), folder.Hold)
	}
	data, err := b.Bytes()
	require.NoError(t, err)
	assert.Equal(t, "abcdefa long oneg", string(data))
	require.NoError(t, folder.Close())
	left, err := os.ReadDir(folder.Path)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAFailureToSpillIsReported(t *testing.T) {
	b := Buffer{Folder: &Folder{Path: filepath.Join(t.TempDir(), "missing"), Hold: 1}}
	b.Append([]byte("abc"))
	_, err := b.Bytes()
	assert.ErrorIs(t, err, os.ErrNotExist)
}
