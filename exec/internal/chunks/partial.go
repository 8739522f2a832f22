package chunks

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

// Partial sums up some consecutive parts. See exec.Partial, which has the same fields.
type Partial struct {
	Program string
	Inputs  []string
	Tables  map[string]string

	Pass              int
	IsStart           bool
	First, End, Parts int
	Rows              int64
	Sunk              bool

	Settings, Totals, Carries, Values, Outputs map[string]host.Array
}

// agree returns the reason why p and other do not belong to one pass of one run, or nil.
func (p *Partial) agree(other *Partial) error {
	if p.Pass != other.Pass {
		return fmt.Errorf("it is from pass %d, not pass %d", p.Pass+1, other.Pass+1)
	}
	if p.Sunk != other.Sunk && !p.IsStart {
		return errors.New("some parts have kept their rows of the outputs, and others have written them out")
	}
	if !maps.EqualFunc(p.Totals, other.Totals, sameBits) {
		return errors.New("it is from another run, whose earlier passes had other rows")
	}
	return cmp.Or(p.madeWith(other.Settings), p.madeFrom(other.Tables))
}

func sameBits(a, b host.Array) bool { return bytes.Equal(a.Values.Data, b.Values.Data) }

// madeWith returns an error if p was made with other settings than the given ones.
func (p *Partial) madeWith(settings Piece) error {
	for _, name := range settings.names() {
		if own, want := p.Settings[name], settings[name]; !sameBits(own, want) {
			return fmt.Errorf("it was made with %s = %v, not %v", name, own, want)
		}
	}
	return nil
}

// madeFrom returns an error if p was made from other tables than those with the given digests.
func (p *Partial) madeFrom(tables map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if own, ok := p.Tables[name]; ok && own != tables[name] {
			return fmt.Errorf("it was made with other data for the input %s, which is not among those that are cut, %q", name, p.Inputs)
		}
	}
	return nil
}

// describe returns the scalars among the bindings, and a digest of each array that lies in the host's memory.
func describe(bindings []run.Binding) (scalars Piece, tables map[string]string) {
	scalars, tables = Piece{}, map[string]string{}
	for _, b := range bindings {
		switch {
		case b.Kind == run.FromScalar:
			scalars[b.Port.Name] = host.ScalarOf(b.Scalar)
		case b.Kind != run.FromArray:
		case len(b.Array.Shape)+len(b.Array.Offsets) == 0:
			scalars[b.Port.Name] = b.Array
		default:
			tables[b.Port.Name] = digestOf(b.Array)
		}
	}
	return scalars, tables
}

// digestOf is the same for I32 and I64 offsets.
func digestOf(a host.Array) string {
	sums := []uint64{xxh3.Hash(a.Values.Data)}
	for axis := 1; axis <= len(a.Offsets); axis++ {
		ends := make([]int64, convert.Count(a, axis))
		for row := range ends {
			ends[row] = a.Offsets[axis-1].At(row + 1).Int()
		}
		sums = append(sums, xxh3.Hash(elem.Bytes(ends)))
	}
	return fmt.Sprintf("%x", sums)
}

// mismatch returns the error for a partial that cannot be used.
func mismatch(index int, cause error) error {
	if cause == nil {
		return nil
	}
	return &fail.Mismatch{Index: index, Reason: cause.Error()}
}
