package hostmem

import (
	"io/fs"
	"math"
	"path"
	"strconv"
	"strings"
)

// hierarchy says where one version of control groups keeps its figures.
type hierarchy struct {
	marker    string // what precedes the group's path in /proc/self/cgroup
	mount     string
	limitFile string
	usedKey   string // in memory.stat; it leaves out the file cache, which can be dropped
}

var hierarchies = []hierarchy{
	{"0::", "sys/fs/cgroup", "memory.max", "anon"},
	{":memory:", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"},
}

// available returns the bytes that the process can still fill.
func available(root fs.FS) int64 {
	_, left := groupMemory(root)
	if kibibytes, ok := number(root, "proc/meminfo", "MemAvailable:"); ok {
		return min(left, kibibytes<<10)
	}
	return left
}

// groupMemory returns the least limit of the control groups around the process, and the least room
// that any has left.
func groupMemory(root fs.FS) (limit, left int64) {
	limit, left = math.MaxInt64, math.MaxInt64
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for _, h := range hierarchies {
		_, rest, _ := strings.Cut(string(groups), h.marker)
		group, _, _ := strings.Cut(rest, "\n")
		for dir := path.Join(h.mount, group); strings.HasPrefix(dir, h.mount); dir = path.Dir(dir) {
			if most, ok := number(root, path.Join(dir, h.limitFile), ""); ok {
				used, _ := number(root, path.Join(dir, "memory.stat"), h.usedKey+" ")
				limit, left = min(limit, most), min(left, most-used)
			}
		}
	}
	return limit, left
}

// number reads the number that follows prefix at the start of a line of a file.
func number(root fs.FS, file, prefix string) (int64, bool) {
	text, _ := fs.ReadFile(root, file)
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			n, err := strconv.ParseInt(word, 10, 64)
			return n, err == nil
		}
	}
	return 0, false
}
