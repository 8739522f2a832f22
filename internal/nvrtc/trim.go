package nvrtc

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

const (
	// maxCacheBytes holds about ten thousand kernels.
	maxCacheBytes = 512 << 20
	// A trim looks at every file, so only one compile in trimInterval is followed by one.
	trimInterval = 64
	// useResolution is how closely a file's modification time follows its last use.
	useResolution = time.Hour
)

// ownFile matches the names that a Cache gives. Its folder may hold other files too, which it leaves alone.
var ownFile = regexp.MustCompile(`^[0-9a-f]{64}\.(cuda\d+\.sm_\d+|nvrtc\d+\.\d+\.log)$`)

// keep writes a file if it can, and now and then makes room for more.
func (c Cache) keep(name string, data []byte) {
	if c.write(name, data) == nil && rand.N(trimInterval) == 0 {
		c.trim(maxCacheBytes)
	}
}

// markUsed records that a file has been read, unless the cache is read-only.
func markUsed(path string) {
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > useResolution {
		_ = os.Chtimes(path, time.Time{}, time.Now())
	}
}

// trim removes the least recently used files until the rest take no more than limit bytes.
func (c Cache) trim(limit int64) {
	var files []fs.FileInfo
	entries, _ := os.ReadDir(string(c))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && ownFile.MatchString(entry.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if limit -= file.Size(); limit < 0 {
			_ = os.Remove(filepath.Join(string(c), file.Name()))
		}
	}
}
