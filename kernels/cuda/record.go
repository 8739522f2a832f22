package cuda

import (
	"encoding/binary"
	"sync/atomic"
)

// Record is what kernels tell the host, in mapped memory. The host zeroes it before each run.
type Record struct {
	// Check is 0, or 1 plus the place in the module's checks of the first that failed.
	Check    int64
	Position int64
	Values   [2]int64

	done uint32
	_    [3]uint32 // reports follow, and are written 16 bytes at a time
}

// Done reports whether the kernel that was asked to signal has done so.
func (r *Record) Done() bool { return atomic.LoadUint32(&r.done) != 0 }

// Report is a scalar on its way to the host, in mapped memory that the host zeroes before each run.
// It can arrive after Record.Done, so each word holds four bytes of it and a flag.
type Report [4]uint64

// Read fills value, which is as long as the scalar, and reports whether all of it had arrived.
func (r *Report) Read(value []byte) bool {
	for i := 0; 4*i < len(value); i++ {
		word := atomic.LoadUint64(&r[i])
		if word == 0 {
			return false
		}
		var bytes [4]byte
		binary.LittleEndian.PutUint32(bytes[:], uint32(word))
		copy(value[4*i:], bytes[:])
	}
	return true
}
