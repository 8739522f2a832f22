// Package cpu runs tile programs on the host's cores.
package cpu

import (
	"context"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/host"
)

// Kernel is a compiled program. It serves every size, and many goroutines at once.
type Kernel struct{}

// Failure is the first failed check of a run.
type Failure struct {
	Check    int // its place in the module's checks
	Position int64
	Values   [2]int64
}

// Compile prepares p to be run.
func Compile(p *fusion.Program) *Kernel { panic("TODO") }

// Run runs the program on the values of its Args and the memory of its Buffers, and keeps neither.
// A buffer of type Index is a vector of Index or I64, or if it is an Input, of I32. The buffers
// that the program writes need not be zeroed, and overlap no other.
//
// The Failure is nil if every check held. The only error is that of ctx; nothing touches the
// buffers once Run has returned.
func (k *Kernel) Run(ctx context.Context, args []elem.Scalar, buffers []host.Vector) (*Failure, error) {
	panic("TODO")
}
