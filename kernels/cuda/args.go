package cuda

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

// Span is a buffer in device memory, aligned at least for its elements.
type Span struct {
	Address uint64
	Len     int64     // in elements
	Type    elem.Type // as the memory holds them
}

// Bindings holds what one launch works on.
type Bindings struct {
	Launch  Launch
	Args    []elem.Scalar // the values of Program.Args
	Buffers []Span        // those of Program.Buffers; that of a report is a Report
	// State is the launch's own memory, aligned to 256 bytes.
	State uint64
	// Lock is LockBytes of device memory that all kernels of a run share. It must be zero at first,
	// and be zeroed again after a failed check.
	Lock uint64
	// Record is the device's address of the run's Record.
	Record uint64
	// Signal has the kernel make Record.Done true once all that it wrote to device memory can be read by
	// other work on the device. That costs a little for each block, so ask it only of short launches.
	Signal bool
}

// LockBytes is the size of Bindings.Lock.
const LockBytes = 16

// AppendArgs appends the kernel's one argument to dst.
// Equal bindings give equal bytes, so a graph node whose bytes are unchanged needs no update.
func (k *Kernel) AppendArgs(dst []byte, b *Bindings) []byte {
	start, l := len(dst), &b.Launch
	put := func(words ...uint64) {
		for _, w := range words {
			dst = binary.LittleEndian.AppendUint64(dst, w)
		}
	}
	align := func(unit int) {
		if (len(dst)-start)%unit != 0 {
			put(0)
		}
	}
	var signal uint64
	if b.Signal {
		signal = 1
	}
	put(b.State, b.Lock, b.Record)
	put(uint64(l.extent.Len), uint64(l.extent.Rows), uint64(l.extent.Width), uint64(l.extent.Stride))
	put(uint64(l.splits)<<32|uint64(l.teamShift), signal)

	for i, span := range b.Buffers {
		switch buffer := k.program.Buffers[i]; {
		case buffer.Role == fusion.Report:
			put(span.Address)
		case isGivenOffsets(buffer):
			put(span.Address, uint64(span.Len), uint64(span.Type.Size()/8))
		case span.Len == 0:
			put(b.Lock, 0) // a gather out of range reads one element even of an empty buffer
		default:
			put(span.Address, uint64(span.Len))
		}
	}
	widest := 8
	for _, arg := range b.Args {
		size := max(arg.Type.Size(), 8)
		widest = max(widest, size)
		align(size)
		put(arg.Bits[:size/8]...)
	}
	align(widest)
	return dst
}

// declareArgs writes the struct that AppendArgs fills.
func (g *generator) declareArgs() {
	g.open("struct Args {")
	g.line("Run run;")
	for _, b := range g.program.Buffers {
		g.line("%s %s;", spanType(b), g.buffer(b))
	}
	for i, arg := range g.program.Args {
		g.line("alignas(%d) %s arg%d;", max(arg.Type.Size(), 8), typeName(arg.Type), i)
	}
	g.close("};")
}

// buffer names b by its place in the program, so that like kernels of different plans share one source.
func (g *generator) buffer(b *fusion.Buffer) string {
	role := "in"
	if g.program.Writes(b) {
		role = "out"
	}
	return fmt.Sprint(role, slices.Index(g.program.Buffers, b))
}

func isGivenOffsets(b *fusion.Buffer) bool { return b.Role == fusion.Input && b.Type == elem.Index }

func spanType(b *fusion.Buffer) string {
	stored := typeName(b.Type)
	switch {
	case isGivenOffsets(b):
		return "GivenOffsets"
	case b.Type == elem.Index && b.Role != fusion.Temporary:
		stored = "i64"
	case b.Type == elem.Bool:
		stored = "u8"
	}
	kind := map[fusion.Role]string{fusion.Input: "Given", fusion.Report: "Report"}[b.Role]
	if stored == typeName(b.Type) {
		return fmt.Sprintf("%s<%s>", cmp.Or(kind, "Span"), stored)
	}
	return fmt.Sprintf("%s<%s, %s>", cmp.Or(kind, "Span"), typeName(b.Type), stored)
}
