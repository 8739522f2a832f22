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
	// usedKeys name the lines of memory.stat that count. The file cache can be dropped, but shared
	// memory and tmpfs, which the system lists with it, cannot.
	usedKeys []string
}

var hierarchies = []hierarchy{
	{"0::", "sys/fs/cgroup", "memory.max", []string{"anon", "shmem"}},
	{":memory:", "sys/fs/cgroup/memory", "memory.limit_in_bytes", []string{"total_rss", "total_shmem"}},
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
			if bytes, ok := number(root, path.Join(dir, h.limitFile), ""); ok {
				limit, left = min(limit, bytes), min(left, bytes-h.used(root, dir))
			}
		}
	}
	return limit, left
}

func (h hierarchy) used(root fs.FS, dir string) (total int64) {
	for _, key := range h.usedKeys {
		bytes, _ := number(root, path.Join(dir, "memory.stat"), key+" ")
		total += bytes
	}
	return total
}

// resourceLimits pairs the lines of /proc/self/limits for ulimit -d and -v with the lines of
// /proc/self/status that they bound.
var resourceLimits = map[string]string{"Max data size": "VmData:", "Max address space": "VmSize:"}

// runtimeReserve is left for Go's own heap, since the runtime ends the process if it cannot map more.
const runtimeReserve = 64 << 20

// mappable returns the least resource limit of the process, and the least room that any leaves to map.
func mappable(root fs.FS) (limit, left int64) {
	limit, left = math.MaxInt64, math.MaxInt64
	for limitKey, usedKey := range resourceLimits {
		if bytes, ok := number(root, "proc/self/limits", limitKey); ok {
			bytes -= min(bytes/2, runtimeReserve)
			kibibytes, _ := number(root, "proc/self/status", usedKey)
			limit, left = min(limit, bytes), min(left, bytes-kibibytes<<10)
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
