package ir

import (
	"fmt"
	"strconv"
	"strings"
)

// String lists the nodes of m, one to a line, and then its capacities, checks and outputs.
func (m *Module) String() string {
	var out strings.Builder
	for _, in := range m.Inputs {
		fmt.Fprintf(&out, "input %q = %v\n", in.Name, in)
	}
	for _, n := range m.Nodes() {
		if n.Kind != Const && n.Fault == nil {
			fmt.Fprintln(&out, n)
		}
	}
	for _, c := range m.Capacities {
		fmt.Fprintf(&out, "capacity %s, at first %s\n", c.Param.Name(), c.Guess.Name())
	}
	for _, l := range m.Loops {
		fmt.Fprintln(&out, l)
	}
	for _, check := range m.Checks {
		fmt.Fprintln(&out, check)
	}
	for _, port := range m.Outputs {
		fmt.Fprintf(&out, "output %q = %v\n", port.Name, port)
	}
	return out.String()
}

// String names the values of p, its shape and its offsets.
func (p *Port) String() string {
	text := fmt.Sprintf("%s [%s]", p.Values.Name(), names(p.Shape))
	if len(p.Offsets) > 0 {
		text += " at " + names(p.Offsets)
	}
	return text
}

// String lists the regions of l, and the state, next value and first value of each variable.
func (l *Loop) String() string {
	text := fmt.Sprintf("loop %q of the regions %d to %d", l.Name, l.First, l.End-1)
	for _, v := range l.Variables {
		text += fmt.Sprintf("\n  %s becomes %s", v.State.Name(), v.Next.Name())
		if v.First != nil {
			text += ", at first " + v.First.Name()
		}
	}
	return text
}

// Name returns what listings call n: its value if it is a constant, and otherwise its ID.
func (n *Node) Name() string {
	if n.Kind == Const {
		return n.Value.String()
	}
	return fmt.Sprint("%", n.ID)
}

func names(nodes []*Node) string {
	words := make([]string, len(nodes))
	for i, n := range nodes {
		words[i] = n.Name()
	}
	return strings.Join(words, " ")
}

// String describes n on one line, as in "%7 f32[%0] = scan sum %5 exclusive".
func (n *Node) String() string {
	var words []string
	say := func(wanted bool, word ...any) {
		if wanted {
			words = append(words, fmt.Sprint(word...))
		}
	}
	if n.Scalar() {
		say(true, n.Name(), " ", n.Type, " =")
	} else {
		say(true, n.Name(), " ", n.Type, "[", n.Len.Name(), "] =")
	}
	say(n.Kind != Map, n.Kind)
	say(n.Op != 0, n.Op)
	say(n.Kind == ReadText, TextOp(n.Field))
	say(n.Value.Text != "", strconv.Quote(n.Value.Text))
	if n.Kind == Pairwise {
		say(true, n.Reduction)
	} else if n.Operator != nil {
		say(true, n.Operator.Kind)
	}
	say(n.Kind == Field, n.Field, " of")
	say(len(n.Args) > 0, names(n.Args))
	say(n.Exact, "exact")
	say(n.Small, "small")
	say(n.Exclusive, "exclusive")
	say(n.Reverse, "reverse")
	say(n.FromEnd, "from the end")
	say(n.Descending, "descending")
	say(n.Rows != nil, "in ", n.Rows)
	if n.Bound != nil && !n.Host {
		say(true, "at most ", n.Bound.Name())
	}
	say(n.Region > 0, "in region ", n.Region)
	say(n.Step != "" && !n.Host, fmt.Sprintf("  # %q", n.Step))
	say(n.Part != "" && !n.Host, n.Part)
	return strings.Join(words, " ")
}

// String describes the rows.
func (r *Rows) String() string {
	switch {
	case r == nil:
		return "one row"
	case r.Held:
		return fmt.Sprintf("%s held rows of %s", r.Count.Name(), r.Width.Name())
	case r.Ragged():
		return fmt.Sprintf("%s rows at %s", r.Count.Name(), r.Offsets.Name())
	}
	return fmt.Sprintf("%s rows of %s, %s apart", r.Count.Name(), r.Width.Name(), r.Stride.Name())
}
