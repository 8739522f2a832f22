package arrowfile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
)

// Parquet stores each leaf of its schema as a flat column. Every entry has a repetition level, which is the depth of the
// list that it continues, and a definition level, which counts the optional and repeated nodes on its path that are
// present. This file turns those levels, as Dremel defines them, into offsets and nulls.

// A leaf is a column, or a field of the structs in one.
type leaf struct {
	name     string
	lists    []int16 // for each list around it, outermost first, the definition level from which that list has an item
	defined  int16   // the definition level of a value that is not null
	duration time.Duration
}

func leavesOf(s *schema.Schema) (leaves []leaf) {
	for i := range s.Root().NumFields() {
		field := s.Root().Field(i)
		leaves = appendLeaves(leaves, field, leaf{name: field.Name()})
	}
	return leaves
}

func appendLeaves(leaves []leaf, node schema.Node, l leaf) []leaf {
	if node.RepetitionType() != parquet.Repetitions.Required {
		l.defined++
	}
	if node.RepetitionType() == parquet.Repetitions.Repeated {
		l.lists = append(slices.Clip(l.lists), l.defined)
	}
	group, ok := node.(*schema.GroupNode)
	if !ok {
		return append(leaves, l)
	}
	for i := range group.NumFields() {
		inner := l
		if !isWrapper(group) {
			inner.name += "." + group.Field(i).Name()
		}
		leaves = appendLeaves(leaves, group.Field(i), inner)
	}
	return leaves
}

// isWrapper reports whether group is a layer of a list or a map, and not a struct, so that its field's name means nothing.
func isWrapper(group *schema.GroupNode) bool {
	isCollection := func(node schema.Node) bool {
		kind, _ := node.LogicalType().ToConvertedType()
		return kind == schema.ConvertedTypes.List || kind == schema.ConvertedTypes.Map
	}
	isOldStruct := group.Name() == "array" || strings.HasSuffix(group.Name(), "_tuple")
	return group.NumFields() == 1 && (isCollection(group) || isCollection(group.Parent()) && !isOldStruct)
}

// stepEntries is how many entries are decoded at a time. A false count in a file then cannot exhaust memory.
const stepEntries = 8192

// read returns the next rows of a column chunk. If the leaf is in a list, they must be all its rows.
func (l leaf) read(chunk file.ColumnChunkReader, rows int64) (convert.Stored, error) {
	values := newValues(chunk, int(min(max(rows, 0), maxBatchRows)))
	n := nesting{leaf: l, offsets: make([][]int64, len(l.lists)), nulls: make([][]int, len(l.lists)+1)}
	definitions, repetitions := make([]int16, stepEntries), make([]int16, stepEntries)
	for isFlat := len(l.lists) == 0; (!isFlat || int64(n.elements) < rows) && chunk.HasNext(); {
		step := int64(stepEntries)
		if isFlat {
			step = min(step, rows-int64(n.elements))
		}
		entries, present, err := values.read(step, definitions, repetitions)
		switch {
		case err != nil:
			return convert.Stored{}, err
		case entries == 0:
			return convert.Stored{}, errRowCount
		case isFlat && int(entries) == present:
			n.elements += present
		default:
			n.add(definitions[:entries], repetitions)
		}
	}
	if err := chunk.Err(); err != nil {
		return convert.Stored{}, err
	}
	s, err := values.stored(chunk.Descriptor().LogicalType())
	if err != nil {
		return s, err
	}
	s.Unit = cmp.Or(s.Unit, l.duration)
	if s = n.around(s); int64(convert.Rows(s.Array)) != rows || len(l.lists) > 0 && convert.Check(s.Array) != nil {
		return s, errRowCount
	}
	return s, nil
}

// nesting gathers the lists and the nulls of a leaf.
type nesting struct {
	leaf
	offsets  [][]int64 // where each list starts, by depth
	nulls    [][]int   // by depth; the last are those of the elements
	elements int       // nulls too
}

// count returns the number of items so far at a depth.
func (n *nesting) count(depth int) int {
	if depth < len(n.offsets) {
		return len(n.offsets[depth])
	}
	return n.elements
}

func (n *nesting) add(definitions, repetitions []int16) {
	last := len(n.lists)
	for i, definition := range definitions {
		depth := 0
		if last > 0 {
			depth = int(repetitions[i])
		}
		for ; depth < last; depth++ { // The entry starts a list.
			if definition < n.lists[depth]-1 {
				n.nulls[depth] = append(n.nulls[depth], n.count(depth))
			}
			n.offsets[depth] = append(n.offsets[depth], int64(n.count(depth+1)))
			if definition < n.lists[depth] {
				break
			}
		}
		if depth < last {
			continue
		}
		if definition < n.defined {
			n.nulls[last] = append(n.nulls[last], n.elements)
		}
		n.elements++
	}
}

// around puts the lists around the values in s, and a gap among them for each null.
func (n *nesting) around(s convert.Stored) convert.Stored {
	gaps := n.nulls[len(n.lists)]
	if s.Nulls = n.nulls; s.Text {
		s.Offsets[0] = withGaps(s.Offsets[0], gaps, true)
	} else {
		s.Values = withGaps(s.Values, gaps, false)
	}
	for depth, starts := range slices.Backward(n.offsets) {
		s.Offsets = slices.Insert(s.Offsets, 0, host.VectorOf(append(starts, int64(n.count(depth+1)))))
	}
	if len(s.Offsets) == 0 {
		s.Shape = []int{s.Values.Len()}
	}
	return s
}

// withGaps returns v with one more element at each of the given positions: zero or, for offsets, the same as the next.
func withGaps(v host.Vector, gaps []int, areOffsets bool) host.Vector {
	if len(gaps) == 0 {
		return v
	}
	out, size := convert.NewVector(v.Type, v.Len()+len(gaps)), v.Type.Size()
	rest, at := v.Data, 0
	for _, gap := range gaps {
		rest, at = rest[copy(out.Data[at:gap*size], rest):], (gap+1)*size
		if areOffsets {
			copy(out.Data[gap*size:at], rest)
		}
	}
	copy(out.Data[at:], rest)
	return out
}
