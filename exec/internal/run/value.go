package run

import (
	"slices"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// value is a scalar, an array or a list, wherever it lies.
type value struct {
	shape []int            // nil for a list
	parts []backend.Vector // the values, and then a list's offsets, outermost first
}

func valueOf(a host.Array) value {
	v := value{shape: a.Shape, parts: []backend.Vector{hostVector(a.Values)}}
	for _, level := range a.Offsets {
		v.shape, v.parts = nil, append(v.parts, hostVector(level))
	}
	return v
}

// hostVector returns v with Data that is never nil, which tells even an empty slice from a buffer.
func hostVector(v host.Vector) backend.Vector {
	if v.Data == nil {
		v.Data = []byte{}
	}
	return backend.Vector{Type: v.Type, Len: int64(v.Len()), Data: v.Data}
}

// stored returns the type that memory holds for t.
func stored(t elem.Type) elem.Type {
	if t == elem.Index {
		return elem.I64
	}
	return t
}

func overlap(v, w *backend.Vector) bool {
	if v.Block == nil || w.Block == nil {
		return false
	}
	a, b := int64(v.Block.Address), int64(w.Block.Address)
	return max(a, b) < min(a+v.Bytes(), b+w.Bytes())
}

func (v value) retain() {
	for i := range v.parts {
		if b := v.parts[i].Block; b != nil {
			b.Retain()
		}
	}
}

// release goes backwards so that the pool, which gives out the latest block first, hands the same
// blocks to the same uses next time. A replayed graph then needs no update.
func (v value) release() {
	for i := range slices.Backward(v.parts) {
		v.parts[i].Block.Release()
	}
}

// array returns v in the host's memory, given a way to get each part there.
func (v value) array(onHost func(backend.Vector) (host.Vector, error)) (host.Array, error) {
	parts := make([]host.Vector, len(v.parts))
	for i, part := range v.parts {
		var err error
		if parts[i], err = onHost(part); err != nil {
			return host.Array{}, err
		}
	}
	a := host.Array{Values: parts[0], Shape: slices.Clone(v.shape)}
	a.Offsets = append(a.Offsets, parts[1:]...)
	return a, nil
}
