package hostmem

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAvailableIsTheTightestLimit(t *testing.T) {
	const meminfo = "MemTotal:  9 kB\nMemAvailable:    4 kB\n"
	for want, files := range map[int64]map[string]string{
		4096: {"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n"},
		700: {
			"proc/self/cgroup":             "0::/a/b\n",
			"sys/fs/cgroup/a/b/memory.max": "2000\n",
			"sys/fs/cgroup/a/memory.max":   "1000\n",
			"sys/fs/cgroup/a/memory.stat":  "anon_thp 7\nanon 200\nfile 600\nshmem 100\nshmem_thp 9\n",
		},
		20: {
			"proc/self/cgroup":                           "4:memory:/outside\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "50\n",
			"sys/fs/cgroup/memory/memory.stat":           "total_rss 10\ntotal_shmem 20\n",
		},
	} {
		system := fstest.MapFS{"proc/meminfo": {Data: []byte(meminfo)}}
		for name, text := range files {
			system[name] = &fstest.MapFile{Data: []byte(text)}
		}
		assert.Equal(t, want, available(system))
	}
}

func TestUlimitLeavesRoomForTheRuntime(t *testing.T) {
	limit, left := mappable(fstest.MapFS{
		"proc/self/limits": {Data: []byte("Max data size  1073741824  unlimited  bytes\nMax address space  unlimited  unlimited  bytes\n")},
		"proc/self/status": {Data: []byte("VmSize:\t 9000000 kB\nVmData:\t    1024 kB\n")},
	})
	assert.EqualValues(t, 1<<30-runtimeReserve, limit)
	assert.Equal(t, limit-1<<20, left)
}

func TestMoreThanThereIsIsRefused(t *testing.T) {
	assert.Error(t, Check(2*Total()))
	_, err := Alloc(1 << 60)
	assert.Error(t, err)

	b, err := Alloc(mapped)
	require.NoError(t, err)
	b[mapped-1] = 1
	assert.NoError(t, Free(b))
}
