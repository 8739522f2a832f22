package ir

// Ungroup undoes a [Builder.GroupBy] with a count. Given an array x that lies in the rows of one, it returns the same
// elements in the order that they had before, and the key of each. It returns nils for any other rows, and if x
// depends on the order within them.
//
//	sum of each row of f(GroupBy(keys, v))   =   ReduceByKey(keys, f(v))
func (b *Builder) Ungroup(rows *Rows, x *Node) (keys, values *Node) {
	if u := b.ungrouper(rows); u != nil {
		if values = u.undo(x); values != nil {
			return u.keys, values
		}
	}
	return nil, nil
}

// ungrouper undoes the grouping of the arrays in some rows.
type ungrouper struct {
	*Builder
	rows   *Rows
	keys   *Node
	undone map[*Node]*Node
	// If a filter left the rows, these are for the rows before it, and its mask in the old order.
	parent *ungrouper
	mask   *Node
}

func (b *Builder) ungrouper(rows *Rows) *ungrouper {
	if !rows.Ragged() {
		return nil
	}
	u := &ungrouper{Builder: b, rows: rows, undone: map[*Node]*Node{}}
	if offsets := rows.Offsets; offsets.Kind == Segment && offsets.Args[0].Kind == GroupEnds {
		u.keys = offsets.Args[0].Args[0]
		return u
	}
	if u.parent = b.ungrouper(rows.Parent); u.parent == nil {
		return nil
	}
	if u.mask = u.parent.undo(rows.Mask); u.mask == nil {
		return nil
	}
	u.keys = b.Compact(u.parent.keys, u.mask)
	return u
}

// undo returns x in the old order, or nil.
func (u *ungrouper) undo(x *Node) *Node {
	undone, ok := u.undone[x]
	if !ok {
		undone = u.rebuild(x)
		u.undone[x] = undone
	}
	return undone
}

func (u *ungrouper) rebuild(x *Node) *Node {
	switch {
	case x.Scalar():
		return x
	case x.Kind == GroupBy && x.Args[0] == u.keys:
		return x.Args[1]
	case x.Kind == Broadcast && x.Rows == u.rows:
		return u.Gather(x.Args[0], u.keys)
	case x.Kind == Compact && x.Args[1] == u.rows.Mask && u.parent.undo(x.Args[0]) != nil:
		return u.Compact(u.parent.undo(x.Args[0]), u.mask)
	case x.Kind != Map:
		return nil
	}
	args := make([]*Node, len(x.Args))
	for i, a := range x.Args {
		if args[i] = u.undo(a); args[i] == nil {
			return nil
		}
	}
	return u.Fill(u.mapTo(x.Type, x.Op, args...), u.keys.Len)
}
