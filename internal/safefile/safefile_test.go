package safefile

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

// withOldFile moves into a folder that holds the private file "old", and "link" to it.
func withOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("old", []byte("old"), 0o600))
	require.NoError(t, os.Symlink("old", "link"))
}

func assertFolder(t *testing.T, oldText string) {
	names, err := filepath.Glob("*")
	require.NoError(t, err)
	assert.Equal(t, []string{"link", "old"}, names)
	text, err := os.ReadFile("old")
	require.NoError(t, err)
	assert.Equal(t, oldText, string(text))
}

func TestOneFailureLeavesEveryFileAsItWas(t *testing.T) {
	withOldFile(t)
	full := errors.New("the disk is full")
	err := WriteAll(t.Context(), []File{{"old", writeNew}, {"other", func(io.Writer) error { return full }}})
	assert.ErrorIs(t, err, full)
	assertFolder(t, "old")
}

func TestAnInterruptLeavesEveryFileAsItWas(t *testing.T) {
	withOldFile(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, WriteAll(ctx, []File{{"old", writeNew}}), context.Canceled)
	assertFolder(t, "old")
}

func TestAReplacedFileKeepsItsLinksAndPermissions(t *testing.T) {
	withOldFile(t)
	require.NoError(t, WriteAll(t.Context(), []File{{"link", writeNew}}))
	assertFolder(t, "new")
	info, err := os.Stat("old")
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}

func TestCheckRefusesWhatWouldLoseData(t *testing.T) {
	withOldFile(t)
	assert.ErrorContains(t, Check([]File{{Path: "link"}}, []string{"./old"}), "would overwrite the input")
	assert.ErrorContains(t, Check([]File{{Path: "a"}, {Path: "./a"}}, nil), "the same file")
	assert.ErrorContains(t, Check([]File{{Path: "."}}, nil), "not a regular file")
	assert.ErrorIs(t, Check([]File{{Path: "nowhere/a"}}, nil), os.ErrNotExist)
	assert.NoError(t, Check([]File{{Path: "old"}, {Path: "a"}}, []string{"other"}))
}
