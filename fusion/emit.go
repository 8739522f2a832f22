package fusion

import (
	"encoding/binary"
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// emitter collects a program's instructions. It merges equal ones, and in the end drops the unused.
type emitter struct {
	program     *Program
	all         []*Instr // each after its operands
	known       map[instrKey]*Instr
	compactedOf map[*Instr]*Compacted
	args        []*ir.Node
}

type instrKey struct {
	code        Code
	scope       Scope
	typ         elem.Type
	args        string
	mask, heads *Instr
	op          elem.Op
	value       elem.Scalar
	index       int
	buffer      *Buffer
	operator    *Operator
	compacted   *Compacted
	byRow       bool
}

func newEmitter() *emitter {
	return &emitter{program: &Program{}, known: map[instrKey]*Instr{}, compactedOf: map[*Instr]*Compacted{}}
}

// emit returns the one instruction that equals in, which is not in compacted code.
func (e *emitter) emit(in Instr) *Instr { return e.emitIn(in, nil) }

// emitBeside is emit for an instruction of the same list as neighbour.
func (e *emitter) emitBeside(in Instr, neighbour *Instr) *Instr {
	return e.emitIn(in, e.compactedOf[neighbour])
}

func (e *emitter) emitIn(in Instr, compacted *Compacted) *Instr {
	args := make([]byte, 0, 16)
	for _, a := range in.Args {
		args = binary.AppendUvarint(args, uint64(a.ID))
	}
	key := instrKey{in.Code, in.Scope, in.Type, string(args), in.Mask, in.Heads, in.Op, in.Value, in.Index, in.Buffer, in.Operator, compacted, in.ByRow}
	if known := e.known[key]; known != nil {
		return known
	}
	fresh := new(in)
	fresh.ID = len(e.all)
	e.known[key], e.all = fresh, append(e.all, fresh)
	if compacted != nil {
		e.compactedOf[fresh] = compacted
	}
	return fresh
}

func (e *emitter) constant(v elem.Scalar) *Instr {
	return e.emit(Instr{Code: Const, Type: v.Type, Value: v})
}

func (e *emitter) index(v int) *Instr { return e.constant(elem.Int(elem.Index, int64(v))) }

// arg returns the Host scalar n. The lowering asks once for each.
func (e *emitter) arg(n *ir.Node) *Instr {
	e.args = append(e.args, n)
	return e.emit(Instr{Code: Arg, Type: n.Type, Index: len(e.args) - 1})
}

func (e *emitter) position(scope Scope, compacted *Compacted) *Instr {
	return e.emitIn(Instr{Code: Position, Scope: scope, Type: elem.Index}, compacted)
}

func (e *emitter) rank(mask *Instr) *Instr {
	return e.emit(Instr{Code: Rank, Scope: InItems, Type: elem.Index, Mask: mask})
}

// compactedBy returns the compacted code for the positions that rank counts.
func (e *emitter) compactedBy(rank *Instr) *Compacted {
	p := e.program
	if i := slices.IndexFunc(p.Compacted, func(k *Compacted) bool { return k.Rank == rank }); i >= 0 {
		return p.Compacted[i]
	}
	p.Compacted = append(p.Compacted, &Compacted{Rank: rank})
	return p.Compacted[len(p.Compacted)-1]
}

// compact brings a value of the items into the compacted code that holds neighbour.
func (e *emitter) compact(v, neighbour *Instr) *Instr {
	if v.Scope == InUniform {
		return v
	}
	return e.emitBeside(Instr{Code: Compact, Scope: InCompacted, Type: v.Type, Args: []*Instr{v}}, neighbour)
}

// nesting gives the depth of each scope. Items use values for their row only if it is held, or from RowStart.
var nesting = [...]int{InUniform: 0, InPerRow: 1, InItems: 2, InCompacted: 3, InFinal: 3}

// encloses reports whether a value of the scope outer is the same all through the scope inner.
func encloses(outer, inner Scope) bool { return nesting[outer] < nesting[inner] }

// innermost returns the one of values that changes most often.
func innermost(values ...*Instr) *Instr {
	return slices.MaxFunc(values, func(a, b *Instr) int { return nesting[a.Scope] - nesting[b.Scope] })
}

// apply returns a Map, in the outermost scope that has its operands.
func (e *emitter) apply(op elem.Op, t elem.Type, args ...*Instr) *Instr {
	if op == elem.Cast && args[0].Type == t {
		return args[0]
	}
	if len(args) == 2 && args[0].Code == Const && args[1].Code == Const {
		return e.constant(op.Eval(t, args[0].Value, args[1].Value))
	}
	inner := innermost(args...)
	return e.emitBeside(Instr{Code: Map, Scope: inner.Scope, Type: t, Op: op, Args: args}, inner)
}

func (e *emitter) cast(t elem.Type, v *Instr) *Instr { return e.apply(elem.Cast, t, v) }

// spread returns v in the list that holds neighbour.
func (e *emitter) spread(v, neighbour *Instr) *Instr {
	if v.Scope == neighbour.Scope {
		return v
	}
	return e.emitBeside(Instr{Code: Map, Scope: neighbour.Scope, Type: v.Type, Op: elem.Cast, Args: []*Instr{v}}, neighbour)
}

// effect emits a store or a check, with all its operands in its own scope.
func (e *emitter) effect(in Instr, at place, args ...*Instr) {
	inner := innermost(append(args, at.index)...)
	in.Scope = inner.Scope
	for _, a := range args {
		in.Args = append(in.Args, e.spread(a, inner))
	}
	e.emitBeside(in, inner)
}

// finish puts the instructions that are used into the program's lists, and numbers them.
func (e *emitter) finish() {
	p, live := e.program, e.live()
	id := 0
	for _, in := range e.all {
		if !live[in] {
			continue
		}
		if in.Code == Count && !live[in.Args[0]] {
			in.Args = nil
		}
		if in.Code == Arg {
			p.Args = append(p.Args, e.args[in.Index])
			in.Index = len(p.Args) - 1
		}
		if in.Buffer != nil && !slices.Contains(p.Buffers, in.Buffer) {
			p.Buffers = append(p.Buffers, in.Buffer)
		}
		if op := in.Operator; op != nil {
			for _, inner := range slices.Concat(op.Left, op.Right, op.Body) {
				inner.ID, id = id, id+1
			}
		}
		in.ID, id = id, id+1
		list := e.listOf(in)
		*list = append(*list, in)
	}
	if p.Rows != nil && p.Rows.Offsets != nil && !slices.Contains(p.Buffers, p.Rows.Offsets) {
		p.Buffers = append(p.Buffers, p.Rows.Offsets)
	}
}

func (e *emitter) listOf(in *Instr) *[]*Instr {
	switch p := e.program; in.Scope {
	case InUniform:
		return &p.Uniform
	case InItems:
		return &p.Items
	case InCompacted:
		return &e.compactedOf[in].Body
	case InPerRow:
		return &p.PerRow
	default:
		return &p.Final
	}
}

// live returns the instructions that the schedule, a store or a check depends on.
func (e *emitter) live() map[*Instr]bool {
	p := e.program
	live := map[*Instr]bool{p.Len: true}
	if r := p.Rows; r != nil {
		live[r.Count], live[r.Width], live[r.Stride] = true, true, true
	}
	for _, k := range p.Compacted {
		live[k.Rank] = true
	}
	for _, in := range slices.Backward(e.all) {
		if !live[in] && !in.HasEffect() {
			continue
		}
		live[in] = true
		for _, operand := range in.Operands() {
			live[operand] = live[operand] || in.Code != Count || in.Scope != InFinal || operand == in.Mask
		}
	}
	return live
}
