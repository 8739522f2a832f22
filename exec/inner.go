package exec

import (
	"unsafe"

	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/graph"
)

// This package's types wrap those of package run. A Binding and a Result each hold only the inner
// value, and so have its layout: converting them in place spares every run two allocations.

func innerBindings(bindings []Binding) []run.Binding {
	return unsafe.Slice((*run.Binding)(unsafe.Pointer(unsafe.SliceData(bindings))), len(bindings))
}

func publicResult(r *run.Result) *Result { return (*Result)(unsafe.Pointer(r)) }

func publicBuffer(b *run.Buffer, err error) (*Buffer, error) {
	if err != nil {
		return nil, public(err)
	}
	return &Buffer{b}, nil
}

func publicStream(s *run.Stream, err error) (*Stream, error) {
	if err != nil {
		return nil, public(err)
	}
	return &Stream{s}, nil
}

// These pass a nil on, for the run to refuse.

func (r *Result) unwrap() *run.Result { return (*run.Result)(unsafe.Pointer(r)) }

func (b *Buffer) unwrap() *run.Buffer {
	if b == nil {
		return nil
	}
	return b.inner
}

func (s *Stream) unwrap() *run.Stream {
	if s == nil {
		return nil
	}
	return s.inner
}

func named(name string) run.Ref { return run.Ref{Name: name} }

func refOf[T Element](x graph.Value[T]) run.Ref { return run.Ref{Name: x.Name(), Graph: x.Graph()} }
