package cpu

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

type instr = fusion.Instr

// sketch is a program written by hand, with the memory to run it on.
type sketch struct {
	fusion.Program
	memory []host.Vector
}

func newSketch(n int) *sketch {
	s := new(sketch)
	s.Len = s.index(n)
	return s
}

func (s *sketch) add(scope fusion.Scope, in instr) *instr {
	in.Scope = scope
	list := map[fusion.Scope]*[]*instr{
		fusion.InUniform: &s.Uniform, fusion.InItems: &s.Items, fusion.InPerRow: &s.PerRow, fusion.InFinal: &s.Final,
	}[scope]
	*list = append(*list, &in)
	return &in
}

func (s *sketch) item(in instr) *instr { return s.add(fusion.InItems, in) }

func (s *sketch) constant(v elem.Scalar) *instr {
	return s.add(fusion.InUniform, instr{Code: fusion.Const, Type: v.Type, Value: v})
}

func (s *sketch) index(n int) *instr { return s.constant(elem.Int(elem.Index, int64(n))) }

func (s *sketch) position() *instr { return s.item(instr{Code: fusion.Position, Type: elem.Index}) }

func (s *sketch) apply(op elem.Op, t elem.Type, args ...*instr) *instr {
	return s.item(instr{Code: fusion.Map, Op: op, Type: t, Args: args})
}

func (s *sketch) buffer(t elem.Type, role fusion.Role, v host.Vector) *fusion.Buffer {
	s.Buffers, s.memory = append(s.Buffers, &fusion.Buffer{Type: t, Role: role}), append(s.memory, v)
	return s.Buffers[len(s.Buffers)-1]
}

func load[T elem.Native](s *sketch, x []T, shift ...*instr) *instr {
	t := elem.TypeOf[T]()
	return s.item(instr{Code: fusion.Load, Type: t, Buffer: s.buffer(t, fusion.Input, host.VectorOf(x)), Args: shift})
}

// store returns the n elements that running the sketch stores value in.
func store[T elem.Native](s *sketch, value *instr, n int) []T {
	out := make([]T, n)
	s.add(value.Scope, instr{Code: fusion.Store, Buffer: s.buffer(value.Type, fusion.Output, host.VectorOf(out)), Args: []*instr{value}})
	return out
}

func (s *sketch) rowsAt(offsets host.Vector) {
	s.Rows = &fusion.Rows{Count: s.index(offsets.Len() - 1), Offsets: s.buffer(elem.Index, fusion.Input, offsets)}
}

var summing = &fusion.Operator{Kind: ir.SumKind, Commutative: true}

// composing returns an operator on pairs of U32 for which order matters: it chains the maps x -> a*x + b.
func (s *sketch) composing() *fusion.Operator {
	o := &fusion.Operator{Identity: []*instr{s.constant(elem.Int(elem.U32, 1)), s.constant(elem.Int(elem.U32, 0))}}
	for i := range 2 {
		field := instr{Code: fusion.Field, Scope: fusion.InOperator, Type: elem.U32, Index: i}
		o.Left, o.Right = append(o.Left, new(field)), append(o.Right, new(field))
	}
	apply := func(op elem.Op, args ...*instr) *instr {
		o.Body = append(o.Body, &instr{Code: fusion.Map, Scope: fusion.InOperator, Type: elem.U32, Op: op, Args: args})
		return o.Body[len(o.Body)-1]
	}
	o.Result = []*instr{apply(elem.Mul, o.Left[0], o.Right[0]), apply(elem.Add, apply(elem.Mul, o.Left[1], o.Right[0]), o.Right[1])}
	return o
}

// secondField adds a Scan or Reduce of two fields, and returns the second.
func (s *sketch) secondField(scope fusion.Scope, in instr) *instr {
	in.Type = in.Args[0].Type
	return s.add(scope, instr{Code: fusion.Field, Type: in.Type, Index: 1, Args: []*instr{s.add(scope, in)}})
}

func runOnce(ctx context.Context, k *Kernel, memory []host.Vector) (*Failure, error) {
	launch := k.Bind(ctx, nil, memory)
	defer launch.Release()
	return launch.Run()
}

func (s *sketch) run(t *testing.T) *Failure {
	t.Helper()
	failure, err := runOnce(t.Context(), Compile(&s.Program), s.memory)
	require.NoError(t, err)
	return failure
}
