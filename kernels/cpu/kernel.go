// Package cpu runs tile programs on the host's cores.
//
// A program compiles to a list of steps, each a loop over one tile that lies in the cache. Workers
// draw blocks of tiles in order. How the tiles and blocks are cut depends on the program and the
// data alone, so results have the same bits on any number of cores.
package cpu

import (
	"context"
	"sync"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// Kernel is a compiled program. It serves every size, and many goroutines at once.
type Kernel struct {
	program *fusion.Program
	steps   [phases][]step
	extent  extentRegisters
	offsets int // the place of the rows' offsets among the buffers
	layout  layout

	domains  int
	chains   int
	tallies  int
	binSets  int
	sumSets  int
	partials int // the values that each block leaves for the final phase

	scalarCalls [][4]reg    // the result and the operands of each Map of scalars
	sortedTypes []elem.Type // of the keys of each SortRow and RankInRow
	pairs       *pairwise   // if the program has that instruction

	fixedSchedule bool // it depends on no memory
	carriesFlat   bool // some chain runs through the whole schedule
	segmented     bool // no tile may hold parts of two rows
	carriesRows   bool // some chain runs along each row
	tile          int  // positions in a tile, unless the schedule is chained
	cost          int  // of one position, in bytes moved within the cache

	runs, workers sync.Pool
}

// extentRegisters holds the scalars that give the size of the schedule.
type extentRegisters struct{ len, rows, width, stride reg }

// Failure is the first failed check of a run.
type Failure struct {
	Check    int // its place in the module's checks
	Position int64
	Values   [2]int64
}

// precedes reports whether f is the one to report, of it and other, which may be nil.
func (f *Failure) precedes(other *Failure) bool {
	return other == nil || f.Check < other.Check || f.Check == other.Check && f.Position < other.Position
}

// Compile prepares p to be run.
func Compile(p *fusion.Program) *Kernel {
	k := newCompiler(p).compile()
	k.runs.New = func() any { return newRun(k) }
	k.workers.New = func() any { return newWorker(k) }
	return k
}

// Launch is a kernel with its arguments and its memory. It serves one goroutine.
type Launch struct{ run *run }

// Bind readies the program for the values of its Args and the memory of its Buffers, and computes what depends on
// those values alone. A buffer of type Index is a vector of Index or I64, or if it is an Input, of I32. The buffers
// that the program writes need not be zeroed, and overlap no other.
func (k *Kernel) Bind(ctx context.Context, args []elem.Scalar, buffers []host.Vector) Launch {
	r := k.runs.Get().(*run)
	r.bind(ctx, args, buffers)
	return Launch{r}
}

// Run runs the program on what its buffers now hold. Unless it returns an error, it may be called again, as each turn of a loop does.
//
// The Failure is nil if every check held. The error is that of the context, or a worker's panic. Nothing
// touches the buffers once Run has returned.
func (l Launch) Run() (*Failure, error) { return l.run.execute() }

// Release lets go of the buffers, and ends the use of l.
func (l Launch) Release() {
	if r := l.run; r.panicked.Load() == nil {
		r.unbind()
		r.kernel.runs.Put(r)
	}
}
