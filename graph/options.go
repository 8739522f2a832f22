package graph

import (
	"slices"
	"strings"

	"github.com/weft/weft/graph/ir"
)

// Option adjusts an operation. Each operation says which options it takes, and any other is a build
// error. So are two different options of one kind, such as two axes.
type Option interface{ kind() optionKind }

type optionKind string

const (
	axisOption    optionKind = "axis"
	typeOption    optionKind = "dtype"
	initialOption optionKind = "initial"
	fillOption    optionKind = "fill"
	ddofOption    optionKind = "ddof"
)

// Axis is the option that picks an axis. A negative one counts from the last.
type Axis int

// Axes is the option that picks several axes of an array, for a reduction or [Node.Flip].
func Axes(axes ...int) Option {
	if len(axes) == 1 {
		return Axis(axes[0])
	}
	return &axesOption{axisOption, slices.Clone(axes)}
}

type axesOption struct {
	optionKind
	axes []int
}

// DDof is the option that makes a variance divide by so many fewer than the number of elements.
type DDof int

// As is the option that converts the elements to a type, in which the result is then formed.
type As DType

// Flag is an option that is either given or not.
type Flag string

// The flags.
const (
	// KeepDims leaves the reduced axes of an array with length 1, so that the result broadcasts
	// against it. One value for each row of a list does so anyway.
	KeepDims Flag = "keepdims"
	// Exclusive leaves each element out of its own result in a scan.
	Exclusive Flag = "exclusive"
	// Reverse runs a scan from the last element to the first.
	Reverse Flag = "reverse"
	// Commutative promises that a function's operands may be swapped, which can be faster.
	Commutative Flag = "commutative"
	// EmptyRows takes an empty row from a list where an index is out of range.
	EmptyRows Flag = "fill=[]"
	// Right makes a search pass the elements that equal the one sought.
	Right Flag = "side=right"
)

type valueOption struct {
	optionKind
	value Operand
}

// Initial is the option that gives a scalar to combine, once, with each result. Its type is that
// of the elements or of the result.
func Initial(v Operand) Option { return &valueOption{initialOption, v} }

// Fill is the option that gives a scalar for the places that have no element.
func Fill(v Operand) Option { return &valueOption{fillOption, v} }

func (Axis) kind() optionKind         { return axisOption }
func (DDof) kind() optionKind         { return ddofOption }
func (As) kind() optionKind           { return typeOption }
func (f Flag) kind() optionKind       { return optionKind("flag " + f) }
func (k optionKind) kind() optionKind { return k }

// settings holds the options of one operation.
type settings map[optionKind]Option

// gather collects opts, whose kinds must be among those allowed.
func gather(opts []Option, allowed ...Option) settings {
	s := settings{}
	for _, o := range opts {
		require(o != nil, "an option is nil")
		known := slices.ContainsFunc(allowed, func(a Option) bool { return a.kind() == o.kind() })
		require(known, "the option %s does not apply here", strings.TrimPrefix(string(o.kind()), "flag "))
		require(!s.has(o) || s[o.kind()] == o, "the option %s is given twice", o.kind())
		s[o.kind()] = o
	}
	return s
}

func (s settings) has(o Option) bool { return s[o.kind()] != nil }

// optionValue returns the scalar of an Initial or a Fill. A Go constant gets the type t.
func (l *lowering) optionValue(s settings, k optionKind, t DType) *Node {
	return l.graph.operand(t, s[k].(*valueOption).value)
}

// axis returns the chosen axis, or else fallback, as an index into rank axes.
func (s settings) axis(rank int, fallback Axis) int {
	if a, ok := s.oneAxis()[axisOption].(Axis); ok {
		return a.index(rank)
	}
	return fallback.index(rank)
}

// oneAxis returns s for an operation that cannot take several axes.
func (s settings) oneAxis() settings {
	_, several := s[axisOption].(*axesOption)
	require(!several, "this operation takes one axis, not a tuple")
	return s
}

// axes returns the one or several chosen axes, as indices into rank axes.
func (s settings) axes(rank int) []int {
	if several, ok := s[axisOption].(*axesOption); ok {
		return distinctAxes(several.axes, rank)
	}
	return []int{s.axis(rank, 0)}
}

func (a Axis) index(rank int) int {
	require(-rank <= int(a) && int(a) < rank, "axis %d is out of range for a rank of %d", a, rank)
	return (int(a) + rank) % rank
}

// dtype returns the chosen type, or else fallback.
func (s settings) dtype(fallback DType) DType {
	t, ok := s[typeOption].(As)
	if !ok {
		return fallback
	}
	requireType(DType(t))
	return DType(t)
}

// fill returns the scalar of type t that s says to fill with, or else zero.
// If the result is text or times, so is the fill, and it is by default the empty string or the start of 1970.
func (l *lowering) fill(s settings, t DType) *ir.Node {
	switch declared := l.result.declared; {
	case declared != 0 && s.has(fillOption):
		return l.carryScalar("fill", l.optionValue(s, fillOption, declared))
	case declared != 0:
		return l.carryScalar("fill", l.graph.Const(Scalar{Type: declared}))
	case !s.has(fillOption):
		return l.Zero(t)
	}
	return l.scalar("fill", l.optionValue(s, fillOption, t), t)
}
