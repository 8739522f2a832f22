package nvrtc

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTrimRemovesTheLeastRecentlyUsedOfItsOwnFiles(t *testing.T) {
	const imageBytes = 100
	cache := Cache(t.TempDir())
	names := []string{"notes.txt", imageName("used", 13, 90), imageName("stale", 13, 90), imageName("new", 13, 90)}
	for i, name := range names {
		require.NoError(t, cache.write(name, make([]byte, imageBytes)))
		require.NoError(t, os.Chtimes(filepath.Join(string(cache), name), time.Time{}, time.Now().AddDate(0, 0, i-len(names))))
	}
	_, found := cache.read(names[1])
	require.True(t, found)

	cache.trim(2 * (imageBytes + sha256.Size))
	for i, want := range []bool{true, true, false, true} {
		_, found := cache.read(names[i])
		assert.Equal(t, want, found, names[i])
	}
}
