package tests

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
)

// floatSizes returns lengths that 3 and 1001 divide, on each side of the GPU's size buckets.
func floatSizes() []int {
	if *large {
		return []int{3003, 90_090, 1_501_500, 9_009_000}
	}
	return []int{90_090}
}

// floatRun is a step on the vector x, of some float type, compiled for each back end. It may use the
// row lengths of a list, and the row of each element as ids.
type floatRun struct {
	*testing.T
	builds []build
}

func compileOnFloats(t *testing.T, typ, step string) floatRun {
	p := with(input{name: "wide", spelling: "f64[n]"}, input{name: "sizes", spelling: "i64[r]"}, input{name: "ids", spelling: "i64[n]"}).
		compute("_x: "+typ+"(wide)", "result: f64("+step+")")
	return floatRun{t, compile(t, backends(t), p.load(t).Graph)}
}

// each calls check with the step's flat result on each back end.
func (r floatRun) each(x []float64, sizes []int64, check func(b build, result []float64)) {
	for _, b := range r.builds {
		outputs, err := b.run(exec.BindArray("wide", exec.ArrayOf(x)), exec.BindArray("sizes", exec.ArrayOf(sizes)),
			exec.BindArray("ids", exec.ArrayOf(rowIDs(sizes))))
		require.NoError(r, err)
		values := outputs["result"].Values
		check(b, elements[float64](r.T, exec.Array{Values: values, Shape: []int{values.Len()}}))
	}
}

func rowIDs(sizes []int64) (ids []int64) {
	for row, size := range sizes {
		ids = append(ids, slices.Repeat([]int64{int64(row)}, int(size))...)
	}
	return ids
}

// unevenSizes cuts n elements into rows of any length from 1 to n/2.
func unevenSizes(n int) (sizes []int64) {
	for r, left := random(2), n; left > 0; {
		size := min(left, int(math.Pow(float64(n/2), r.Float64())))
		sizes, left = append(sizes, int64(size)), left-size
	}
	return sizes
}

// termsOfOneSign returns stretches of zeros, of terms that a sum barely feels, and of ordinary terms among zeros.
func termsOfOneSign(n int, scale float64) (terms []float64) {
	for r := random(3); len(terms) < n; {
		size, chance := oneOf(r, 0, 1, 1, 1e-3, 1e-5, 1e-13), oneOf(r, 0.01, 0.5, 1)
		for range int(math.Pow(20_000, r.Float64())) {
			term := 0.0
			if r.Float64() < chance {
				term = scale * size * r.Float64()
			}
			terms = append(terms, term)
		}
	}
	return terms[:n]
}

// runningSum is a way to ask for running sums.
type runningSum struct {
	step               string
	row                func(i, n int, ids []int64) int
	reverse, exclusive bool
	masked             bool // it keeps the elements of even rows
}

func runningSums() []runningSum {
	whole := func(int, int, []int64) int { return 0 }
	listed := func(i, _ int, ids []int64) int { return int(ids[i]) }
	forms := []runningSum{
		{step: "cumsum(_x)", row: whole},
		{step: "cumsum(_x, reverse=True)", row: whole, reverse: true},
		{step: "cumsum(_x, exclusive=True, initial=0.1)", row: whole, exclusive: true},
		{step: "cumsum(_x[ids % 2 == 0])", row: whole, masked: true},
		{step: "cumsum(reshape(_x, (3, -1)), axis=1)", row: func(i, n int, _ []int64) int { return i / (n / 3) }},
		{step: "cumsum(ragged(_x, lengths=sizes), axis=-1)", row: listed},
		{step: "cumsum(runs(_x, ids), axis=-1, exclusive=True)", row: listed, exclusive: true},
	}
	for _, width := range []int{3, 77, 1001} {
		step := fmt.Sprintf("cumsum(reshape(_x, (-1, %d)), axis=0)", width)
		forms = append(forms, runningSum{step: step, row: func(i, _ int, _ []int64) int { return i % width }})
	}
	return forms
}

// firstTurn returns the first position at which sums move against the terms' sign, or at a zero; or -1.
func (s runningSum) firstTurn(terms, sums []float64, ids []int64, sign float64) int {
	if s.masked {
		var kept []float64
		for i, term := range terms {
			if ids[i]%2 == 0 {
				kept = append(kept, term)
			}
		}
		terms = kept
	}
	previous := slices.Repeat([]int{-1}, len(terms))
	for k := range terms {
		i := k
		if s.reverse {
			i = len(terms) - 1 - k
		}
		row := s.row(i, len(terms), ids)
		if before := previous[row]; before >= 0 {
			term := terms[i]
			if s.exclusive {
				term = terms[before]
			}
			if !(sign*sums[i] >= sign*sums[before]) || term == 0 && sums[i] != sums[before] {
				return i
			}
		}
		previous[row] = i
	}
	return -1
}

func TestRunningSumsOfOneSignNeverTurnBack(t *testing.T) {
	t.Parallel()
	for typ, scales := range map[string][]float64{"f32": {1, -1, 1e36}, "f64": {1, -1}, "f16": {1}, "bf16": {-1}} {
		for i, form := range runningSums() {
			if i > 0 && len(scales) == 1 {
				break // a 16-bit sum is a rounded f32 sum
			}
			t.Run(typ+" "+form.step, func(t *testing.T) {
				t.Parallel()
				run := compileOnFloats(t, typ, form.step)
				for _, n := range floatSizes() {
					sizes := unevenSizes(n)
					for _, scale := range scales {
						terms := termsOfOneSign(n, scale)
						run.each(terms, sizes, func(b build, sums []float64) {
							assert.Equal(t, -1, form.firstTurn(terms, sums, rowIDs(sizes), scale), "%v: %d terms of size %v", b, n, scale)
						})
					}
				}
			})
		}
	}
}

// cycle returns n values that go round a pattern.
func cycle(n int, pattern ...float64) []float64 {
	return slices.Repeat(pattern, n/len(pattern)+1)[:n]
}

// Each pattern is one in which the plain loop stays in range, or exact arithmetic does, but some grouping does not.
func TestRegroupingInventsNoInfinityOrZero(t *testing.T) {
	t.Parallel()
	const big32, big64 = 0x1.8p127, 0x1.8p1023
	for _, c := range []struct {
		typ, call     string
		pattern, want []float64 // a reduction wants one value, and a scan a pattern
	}{
		{"f32", "sum", []float64{-big32, big32, big32, -big32, 0, 0}, []float64{0}},
		{"f32", "cumsum", []float64{-big32, big32, big32, -big32, 0, 0}, []float64{-big32, 0, big32, 0, 0, 0}},
		{"f32", "mean", []float64{big32}, []float64{big32}},
		{"bf16", "mean", []float64{-big32}, []float64{-big32}},
		{"f64", "mean", []float64{big64}, []float64{big64}},
		{"f32", "var", []float64{big32}, []float64{0}},
		{"f64", "var", []float64{big64}, []float64{0}},
		{"f32", "var", []float64{0x1p63, -0x1p63}, []float64{0x1p126}},
		{"f32", "var", []float64{0x1p23, 0x1p23 + 1}, []float64{0.25}},
		{"f32", "prod", []float64{0x1p100, 0x1p-100}, []float64{1}},
		{"f64", "prod", []float64{0x1p-1070, 0x1p1000, 0x1p70}, []float64{1}},
		{"f64", "prod", []float64{0, 0x1p1000, 0x1p1000}, []float64{0}},
		{"f64", "prod", []float64{math.Inf(1), 0x1p-1000, 0x1p-1000}, []float64{math.Inf(1)}},
		{"f32", "cumprod", []float64{0x1p-140, 0x1p127, 0x1p13}, []float64{0x1p-140, 0x1p-13, 1}},
		{"f64", "cumprod", []float64{0x1p-1000, 0x1p1000, 0x1p1000, 0x1p-1000, -1, -1}, []float64{0x1p-1000, 1, 0x1p1000, 1, -1, 1}},
	} {
		for form, cols := range map[string]int{
			"(_x)": 1, "(reshape(_x, (-1, 6)), axis=1)": 1, "(reshape(_x, (-1, 7)), axis=0)": 7,
			"(ragged(_x, lengths=sizes), axis=-1)": 1, "(runs(_x, ids), axis=-1)": 1,
		} {
			t.Run(fmt.Sprint(c.typ, " ", c.call, form, c.pattern), func(t *testing.T) {
				t.Parallel()
				run := compileOnFloats(t, c.typ, c.call+form)
				for _, n := range floatSizes() {
					n -= n % 42
					sizes := unevenSizes(n / 6)
					for i := range sizes {
						sizes[i] *= 6
					}
					inColumns := func(pattern []float64) (values []float64) {
						for _, v := range pattern {
							values = append(values, slices.Repeat([]float64{v}, cols)...)
						}
						return values
					}
					run.each(cycle(n, inColumns(c.pattern)...), sizes, func(b build, got []float64) {
						require.NotEmpty(t, got)
						for i, want := range cycle(len(got), inColumns(c.want)...) {
							if got[i] != want && !(math.Abs(got[i]/want-1) < 1e-6) {
								require.Failf(t, "wrong", "%v: %d elements give %v at %d, not %v", b, n, got[i], i, want)
							}
						}
					})
				}
			})
		}
	}
}

func TestLogSumExpKeepsASmallTerm(t *testing.T) {
	t.Parallel()
	for _, typ := range []string{"f32", "f64"} {
		run := compileOnFloats(t, typ, "logsumexp(_x)")
		for _, n := range append(floatSizes(), 2) {
			tolerance := 2e-6
			if typ == "f32" && n > 1e6 {
				tolerance = 1e-4 // terms below the greatest's last digit add up in plain f32, a block after another
			}
			for _, low := range []float64{-1, -20, -40, -80} {
				x := cycle(n, low)
				x[n/3] = 0
				run.each(x, []int64{int64(n)}, func(b build, got []float64) {
					assert.InEpsilon(t, math.Log1p(float64(n-1)*math.Exp(low)), got[0], tolerance, "%v: %d terms of %s %v", b, n, typ, low)
				})
			}
		}
	}
}

func TestEMAStaysInfinite(t *testing.T) {
	t.Parallel()
	run := compileOnFloats(t, "f32", "ema(_x, 0.5)")
	for _, n := range floatSizes() {
		x := cycle(n, 1)
		x[7] = math.Inf(-1)
		run.each(x, []int64{int64(n)}, func(b build, got []float64) {
			assert.Equal(t, []float64{1, math.Inf(-1)}, slices.Compact(got), "%v", b)
		})
	}
}
