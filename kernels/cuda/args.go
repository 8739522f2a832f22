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
	var signal uint64
	if b.Signal {
		signal = 1
	}
	dst = appendPair(dst, b.State, b.Lock)
	dst = appendPair(dst, b.Record, uint64(l.extent.Len))
	dst = appendPair(dst, uint64(l.extent.Rows), uint64(l.extent.Width))
	dst = appendPair(dst, uint64(l.extent.Stride), uint64(l.splits)<<32|uint64(l.groupShift)<<16|uint64(l.columns))
	dst = appendWord(dst, signal)

	for i, buffer := range k.program.Buffers {
		switch span := &b.Buffers[i]; {
		case buffer.Role == fusion.Report:
			dst = appendWord(dst, span.Address)
		case isGivenOffsets(buffer):
			dst = appendWord(appendPair(dst, span.Address, uint64(span.Len)), uint64(span.Type.Size()/8))
		case span.Len == 0:
			dst = appendPair(dst, b.Lock, 0) // a gather out of range reads one element even of an empty buffer
		default:
			dst = appendPair(dst, span.Address, uint64(span.Len))
		}
	}
	padding := 0 // what the struct's end needs, if it holds 16-byte values
	for i := range b.Args {
		if arg := &b.Args[i]; arg.Type.Size() <= 8 {
			dst = appendWord(dst, arg.Bits[0])
		} else {
			dst, padding = appendPair(append(dst, make([]byte, (len(dst)-start)%16)...), arg.Bits[0], arg.Bits[1]), 8
		}
	}
	return append(dst, make([]byte, (len(dst)-start)&padding)...)
}

func appendWord(dst []byte, word uint64) []byte { return binary.LittleEndian.AppendUint64(dst, word) }

func appendPair(dst []byte, first, second uint64) []byte {
	return appendWord(appendWord(dst, first), second)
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
