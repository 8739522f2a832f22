package cuda

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
)

func readsText(in *fusion.Instr) bool {
	return in.Code == fusion.ReadText || in.Code == fusion.MergeText
}

// readText returns the call into text.cuh for a ReadText instruction.
func (g *generator) readText(in *fusion.Instr) string {
	var operands []string
	for text := range slices.Chunk(in.Args, 3) {
		if len(text) < 3 { // a hash's multiplier
			operands = append(operands, g.values(text))
		} else {
			operands = append(operands, fmt.Sprintf("textIn(a.%s, %s)", g.buffer(text[0].Buffer), g.values(text[1:])))
		}
	}
	op := ir.TextOp(in.Index)
	if op.Binary() && len(operands) == 1 {
		operands = append(operands, textLiteral(in.Value.Text))
	}
	return fmt.Sprintf("%vText(%s)", op, strings.Join(operands, ", "))
}

// textLiteral spells a user's string in numbers, so that nothing in it can be taken for code.
func textLiteral(text string) string {
	var words strings.Builder
	for word := range slices.Chunk([]byte(text), 8) {
		fmt.Fprintf(&words, ", %#xull", binary.BigEndian.Uint64(append(word, make([]byte, 8)...)))
	}
	return fmt.Sprintf("TextLiteral<%d%s>()", len(text), &words)
}

// textInstructions estimates the code of a ReadText instruction. A loop is long, so it needs many threads.
func textInstructions(in *fusion.Instr) int {
	if ir.TextOp(in.Index) == ir.TextWord {
		return 16
	}
	return maxInstructions / 4
}
