package cuda

import (
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

// findTransposedWidth returns the uniform length of the kernel's lines, if some gather jumps from one item to the next
// but reads neighbours from one line to the next. Otherwise it returns nil. See transposed.cuh.
func (a *analysis) findTransposedWidth() *fusion.Instr {
	p := a.program
	if a.schedule != gridStride || p.Rows != nil || a.bucket <= small || a.collects() > len(a.reductions) {
		return nil
	}
	along := slopesOf(p, 1)
	for _, column := range p.Items {
		line, width := lineOf(column)
		if line == nil {
			continue
		}
		down := slopes{line: 1, column: 0}
		for _, in := range p.Items {
			if slope, ok := down.of(in, 1); ok && in != line && in != column && in.Code != fusion.Position {
				down[in] = slope
			}
		}
		if slices.ContainsFunc(p.Items, func(in *fusion.Instr) bool {
			if in.Code != fusion.Gather {
				return false
			}
			slope, known := along[in.Args[0]]
			return (!known || max(slope, -slope) > maxSlope) && (down[in.Args[0]] == 1 || down[in.Args[0]] == -1)
		}) {
			return width
		}
	}
	return nil
}

// lineOf returns the quotient and the divisor, if column is the remainder of a division of the position.
func lineOf(column *fusion.Instr) (line, width *fusion.Instr) {
	if column.Op != elem.Sub || column.Args[0].Code != fusion.Position || column.Args[1].Op != elem.Mul {
		return nil, nil
	}
	line, width = column.Args[1].Args[0], column.Args[1].Args[1]
	if line.Op != elem.Quot || line.Args[0] != column.Args[0] || width.Scope != fusion.InUniform {
		return nil, nil
	}
	return line, width
}
