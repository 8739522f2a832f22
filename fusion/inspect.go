package fusion

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

var codeNames = [...]string{
	Arg: "arg", Const: "const", Capacity: "capacity", Position: "position", Map: "map", Load: "load", Gather: "gather",
	Search: "search", ReadText: "read_text", RowID: "row_id", Coordinate: "coordinate", Rank: "rank", Scan: "scan", Reduce: "reduce", AllReduce: "all_reduce", Count: "count",
	Field: "field", Compact: "compact", Store: "store", Scatter: "scatter", AtomicScatter: "atomic_scatter",
	RadixRank: "radix_rank", RankSort: "rank_sort", Round: "round_sum", Pick: "pick", SortRow: "sort_row", RankInRow: "rank_in_row", Check: "check",
	Insert: "insert", Probe: "probe", MergeText: "merge_text",
	Matrix: "matrix", Pairwise: "pairwise",
	SelectInRow: "select_in_row",
}

// String returns the code's name.
func (c Code) String() string { return codeNames[c] }

// Writes reports whether in writes to its Buffer.
func (in *Instr) Writes() bool {
	return in.Code == Store || in.Code == Scatter || in.Code == AtomicScatter || in.Code == Insert
}

// HasEffect reports whether in is there for its effect, and gives no value.
func (in *Instr) HasEffect() bool { return in.Writes() || in.Code == Check }

// GathersByRow reports whether in reads, for each position, the element for its row.
func (in *Instr) GathersByRow() bool { return in.Code == Gather && in.Args[0].Code == RowID }

// Operands returns every instruction that in uses, but for those inside its operator.
func (in *Instr) Operands() []*Instr {
	operands := append(slices.Clone(in.Args), in.Mask, in.Heads)
	if op := in.Operator; op != nil {
		operands = slices.Concat(operands, op.Identity, op.Result)
		for _, inner := range op.Body {
			operands = append(operands, inner.Args...)
		}
	}
	return slices.DeleteFunc(operands, func(o *Instr) bool { return o == nil || o.Scope == InOperator })
}

// All yields the instructions of every list, each after its operands.
func (p *Program) All() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		each := func(list []*Instr) bool {
			return !slices.ContainsFunc(list, func(in *Instr) bool { return !yield(in) })
		}
		if p.Holds() {
			_ = each(p.Uniform) && each(p.InHeldRow()) && each(p.Final)
			return
		}
		more := each(p.Uniform) && each(p.RowStart) && each(p.Items)
		for _, k := range p.Compacted {
			more = more && each(k.Body)
		}
		_ = more && each(p.PerRow) && each(p.Final)
	}
}

// Holds reports whether p holds its rows.
func (p *Program) Holds() bool { return p.Rows != nil && p.Rows.Held }

// Selection returns the SelectInRow of p, or nil.
func (p *Program) Selection() *Instr {
	if i := slices.IndexFunc(p.PerRow, func(in *Instr) bool { return in.Code == SelectInRow }); i >= 0 {
		return p.PerRow[i]
	}
	return nil
}

// InHeldRow returns Items and PerRow together, each instruction after its operands.
func (p *Program) InHeldRow() []*Instr {
	both := slices.Concat(p.Items, p.PerRow)
	slices.SortFunc(both, func(a, b *Instr) int { return a.ID - b.ID })
	return both
}

// Writes reports whether p writes to b.
func (p *Program) Writes(b *Buffer) bool {
	for in := range p.All() {
		if in.Buffer == b && in.Writes() {
			return true
		}
	}
	return false
}

// String lists the program, one instruction a line.
func (p *Program) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s over %s", p.Name, p.Len.Name())
	switch r := p.Rows; {
	case r != nil && r.Offsets != nil && r.Strided:
		fmt.Fprintf(&out, " in %s rows, %s apart, within slabs at %v", r.Count.Name(), r.Stride.Name(), r.Offsets)
	case r != nil && r.Offsets != nil:
		fmt.Fprintf(&out, " in %s rows at %v", r.Count.Name(), r.Offsets)
	case p.Holds():
		fmt.Fprintf(&out, " in %s held rows of %s", r.Count.Name(), r.Width.Name())
	case r != nil:
		fmt.Fprintf(&out, " in %s rows of %s, %s apart", r.Count.Name(), r.Width.Name(), r.Stride.Name())
	}
	if p.Reverse {
		out.WriteString(", backwards")
	}
	out.WriteByte('\n')
	list := func(title string, body []*Instr) {
		if len(body) > 0 {
			fmt.Fprintf(&out, "  %s:\n", title)
		}
		for _, in := range body {
			fmt.Fprintf(&out, "    %v\n", in)
		}
	}
	list("uniform", p.Uniform)
	list("at the start of a row", p.RowStart)
	list("items", p.Items)
	for _, k := range p.Compacted {
		list("compacted by "+k.Rank.Name(), k.Body)
	}
	if p.Rows != nil && p.Rows.SkipEmpty {
		list("per row that has elements", p.PerRow)
	} else {
		list("per row", p.PerRow)
	}
	list("final", p.Final)
	return out.String()
}

// Name returns what listings and generated code call in's value.
func (in *Instr) Name() string { return fmt.Sprint("v", in.ID) }

// String describes in on one line.
func (in *Instr) String() string {
	var words []string
	say := func(wanted bool, word ...any) {
		if wanted {
			words = append(words, fmt.Sprint(word...))
		}
	}
	say(!in.HasEffect(), in.Name(), " ", in.Type, " =")
	say(in.Code != Map, in.Code)
	say(in.Op != 0, in.Op)
	say(in.Code == Const, in.Value)
	say(in.Value.Text != "", strconv.Quote(in.Value.Text))
	say(in.Code == Arg || in.Code == Field || in.Code == Check || in.Code == Coordinate || in.Index != 0, "#", in.Index)
	say(in.Buffer != nil, in.Buffer)
	if in.Code == Pairwise {
		say(true, in.Reduction)
	} else if in.Operator != nil {
		say(true, in.Operator.Kind)
	}
	for _, a := range in.Args {
		say(true, a.Name())
	}
	say(in.Exact, "exact")
	say(in.Small, "small")
	say(in.Exclusive, "exclusive")
	say(in.Reverse, "reverse")
	say(in.ByRow, "by row")
	if in.Heads != nil {
		say(true, "from ", in.Heads.Name())
	}
	if in.Mask != nil {
		say(true, "if ", in.Mask.Name())
	}
	return strings.Join(words, " ")
}

// String returns the buffer's role and number, such as "in0".
func (b *Buffer) String() string {
	return fmt.Sprint([...]string{Input: "in", Output: "out", Temporary: "tmp", Report: "report"}[b.Role], b.ID)
}
