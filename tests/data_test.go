package tests

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/weft/weft/tests/reference"
)

// layout fixes the data of one run. Lists of one depth all have the same rows.
type layout struct {
	n, r, c, k int    // the dimensions of these names, and n any other; a list has r rows and about n values
	rows       string // a key of rowShapes; "even" if empty
	seed       uint64
}

func (l layout) String() string {
	return fmt.Sprintf("layout{n: %d, r: %d, c: %d, k: %d, rows: %q, seed: %d}", l.n, l.r, l.c, l.k, l.rows, l.seed)
}

// random returns a source that depends on the seed and the purpose alone.
func random(seed uint64, purpose ...any) *rand.Rand {
	hash := fnv.New64a()
	fmt.Fprintln(hash, purpose...)
	return rand.New(rand.NewPCG(seed, hash.Sum64()))
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// rowShapes says which of a list's rows the value at some share of the way through falls in.
var rowShapes = map[string]func(r *rand.Rand, share float64) float64{
	"even":   func(_ *rand.Rand, share float64) float64 { return share },
	"random": func(r *rand.Rand, _ float64) float64 { return r.Float64() },
	"skewed": func(r *rand.Rand, _ float64) float64 { return math.Mod(0.3+math.Pow(r.Float64(), 6), 1) },
	"giant": func(r *rand.Rand, _ float64) float64 {
		return oneOf(r, append(slices.Repeat([]float64{0.5}, 30), r.Float64())...)
	},
	"deserts": func(r *rand.Rand, _ float64) float64 { return oneOf(r, 0.3, 0.8) + r.Float64()/100 },
}

// offsets spreads n items over some rows. With no rows, there are no items.
func (l layout) offsets(rows, n int) []int {
	place, ok := rowShapes[l.rows]
	if !ok {
		place = rowShapes["even"]
	}
	r, offsets := random(l.seed, "rows", rows, n), make([]int, rows+1)
	for i := 0; i < n && rows > 0; i++ {
		offsets[1+int(place(r, float64(i)/float64(n))*float64(rows))]++
	}
	for row := range rows {
		offsets[row+1] += offsets[row]
	}
	return offsets
}

func regularOffsets(rows, width int) []int {
	offsets := make([]int, rows+1)
	for row := range offsets {
		offsets[row] = row * width
	}
	return offsets
}

func (l layout) dimension(name string) int {
	if size, err := strconv.Atoi(name); err == nil {
		return size
	}
	switch name {
	case "r":
		return l.r
	case "c":
		return l.c
	case "k":
		return l.k
	}
	return l.n
}

func (l layout) value(in input) *reference.Value {
	declared := in.declared()
	v, count := &reference.Value{Type: declared.Type}, 1
	for level := range declared.Depth {
		if level == 0 {
			count = l.r
		}
		items := l.n
		if level < declared.Depth-1 {
			items = count + l.n/4
		}
		offsets := l.offsets(count, items)
		v.Offsets, count = append(v.Offsets, offsets), offsets[count]
	}
	for _, dim := range declared.Dims {
		if declared.Depth > 0 {
			v.Offsets = append(v.Offsets, regularOffsets(count, l.dimension(dim)))
		} else {
			v.Shape = append(v.Shape, l.dimension(dim))
		}
		count *= l.dimension(dim)
	}
	r := random(l.seed, in.name)
	v.Data = make([]reference.Number, count)
	for i := range v.Data {
		v.Data[i] = v.Type.Cast(in.fill(r, v.Type, l))
	}
	return v
}

func (l layout) data(inputs []input) reference.Scope {
	scope := reference.Scope{}
	for _, in := range inputs {
		scope.Bind(in.name, in.declared(), l.value(in))
	}
	return scope
}

// filler draws one element, which is then cast to its type.
type filler func(r *rand.Rand, t reference.Type, l layout) reference.Number

func between(low, high int) filler {
	return func(r *rand.Rand, _ reference.Type, _ layout) reference.Number {
		return reference.Int(low + r.IntN(high-low+1))
	}
}

// below draws an index into the named dimension.
func below(dim string) filler {
	return func(r *rand.Rand, _ reference.Type, l layout) reference.Number {
		return reference.Int(r.IntN(max(l.dimension(dim), 1)))
	}
}

func among(values ...float64) filler {
	return func(r *rand.Rand, _ reference.Type, _ layout) reference.Number {
		return reference.Number{F: oneOf(r, values...)}
	}
}

// rarely draws from rare once in so many times.
func rarely(times int, rare, usual filler) filler {
	return func(r *rand.Rand, t reference.Type, l layout) reference.Number {
		if r.IntN(times) == 0 {
			return rare(r, t, l)
		}
		return usual(r, t, l)
	}
}

// small draws numbers with many ties and zeros, whose float sums are exact in any order.
func small(r *rand.Rand, t reference.Type, _ layout) reference.Number {
	switch t.Kind() {
	case reference.Bool:
		return reference.Int(r.IntN(2))
	case reference.Unsigned:
		return reference.Int(r.IntN(10))
	case reference.Signed:
		return reference.Int(r.IntN(15) - 6)
	}
	return reference.Number{F: float64(r.IntN(25)-10) / 2}
}

// spread draws from the whole of an integer type, and floats that use all their digits.
func spread(r *rand.Rand, t reference.Type, l layout) reference.Number {
	switch t.Kind() {
	case reference.Bool:
		return small(r, t, l)
	case reference.Float:
		return reference.Number{F: r.NormFloat64() * 10}
	}
	high := new(big.Int).Lsh(big.NewInt(int64(r.Uint64())), 64)
	return reference.Number{I: high.Add(high, new(big.Int).SetUint64(r.Uint64()))}
}

// edges draws the values at which a type's rules are hardest.
func edges(r *rand.Rand, t reference.Type, l layout) reference.Number {
	low, high := t.Limits()
	if t.Kind() == reference.Float {
		return oneOf(r, low, high, among(math.NaN(), math.Copysign(0, -1), 0, 1, -1, 0.5, 2.5, 300, -4e4, 3e9, 1e-7)(r, t, l))
	}
	return oneOf(r, low, high, between(-2, 2)(r, t, l), reference.Int(oneOf(r, 7, 8, 31, 32, 63, 64)))
}
