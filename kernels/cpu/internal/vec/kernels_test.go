package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

var lengths = []int{0, 1, 7, 8, 31, 32, 33, 64, 127, 128, 129, 300, 1031}

var everySize = []elem.Type{elem.I8, elem.I16, elem.I32, elem.I64, elem.I128}

// sameOnEverySet checks that each instruction set of this CPU gives the results of portable Go.
// Every call of results gets the same random numbers.
func sameOnEverySet(t *testing.T, name string, results func(s *kernels, r random, n int) []elem.Scalar) {
	t.Helper()
	if len(supported()) == 0 {
		t.Skip("this build has no vector code for this CPU")
	}
	for level, s := range everySet[1:] {
		for _, n := range lengths {
			want, got := results(everySet[0], newRandom(n), n), results(s, newRandom(n), n)
			if !slices.Equal(want, got) {
				require.Equal(t, want, got, "%s of %d elements, on instruction set %d", name, n, level+1)
			}
		}
	}
}

var everySet = func() (sets []*kernels) {
	for n := range len(supported()) + 1 {
		sets = append(sets, newKernels(supported()[:n]...))
	}
	return sets
}()

// Avo goes on to the registers of AVX-512 when the first 16 run out, which a CPU that has them would not show.
func TestLoopsForAVX2KeepToItsRegisters(t *testing.T) {
	source, err := os.ReadFile("loops_amd64.s")
	require.NoError(t, err)
	loops := regexp.MustCompile(`(?s)TEXT ·(\w+AVX2)\(.*?RET`).FindAllSubmatch(source, -1)
	require.NotEmpty(t, loops)
	beyond := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b`)
	for _, loop := range loops {
		require.Empty(t, string(beyond.Find(loop[0])), "in %s", loop[1])
	}
}

type random struct{ *rand.Rand }

func newRandom(seed int) random { return random{rand.New(rand.NewPCG(uint64(seed), 1))} }

var edges = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, 2.5, -103, 88.8, 1e-42, 0x1p31, -0x1p31, 0x1p63, 65520,
	math.Inf(1), math.Inf(-1), math.NaN(),
}

// values returns n elements, of which about one in rarity is an edge case. One more follows, which no loop may touch.
func (r random) values(t elem.Type, n, rarity int) host.Vector {
	v := host.Vector{Type: t, Data: elem.Bytes(make([]elem.Int128, n+1))[:0]}
	for range n + 1 {
		x := elem.Load(t, elem.Bytes([]uint64{r.Uint64(), r.Uint64()}))
		switch edge := r.IntN(rarity) == 0; {
		case t == elem.Bool:
			x = elem.ScalarOf(edge)
		case edge:
			x = elem.Cast.Eval(t, elem.ScalarOf(edges[r.IntN(len(edges))]))
		case t.Is(elem.Float):
			x = elem.Real(t, r.NormFloat64()*2)
		}
		v.Data = append(v.Data, x.Bytes()...)
	}
	return v
}

// ends cuts n elements into rows of up to longest.
func (r random) ends(n, longest int) (ends []int32) {
	for end := 0; end < n || ends == nil; {
		end = min(n, end+r.IntN(longest+1))
		ends = append(ends, int32(end))
	}
	return ends
}

func pointer(v host.Vector) unsafe.Pointer { return unsafe.Pointer(&v.Data[0]) }

// scalars lists the elements of v, with all NaNs made the same.
func scalars(v host.Vector) []elem.Scalar {
	all := make([]elem.Scalar, v.Len())
	for i := range all {
		if all[i] = v.At(i); v.Type.Is(elem.Float) && math.IsNaN(all[i].Float()) {
			all[i] = elem.Real(v.Type, math.NaN())
		}
	}
	return all
}

func resultTypes(op elem.Op, from elem.Type) []elem.Type {
	switch info := op.Info(); {
	case !from.Is(info.Accepts), op >= elem.MulSize && op != elem.SortKey:
		return nil
	case op == elem.Cast:
		return elem.Types()
	case (from == elem.F16 || from == elem.BF16) && op != elem.Where:
		return nil
	case info.Yields == elem.Truth:
		return []elem.Type{elem.Bool}
	}
	return []elem.Type{from}
}

func TestMapsAgree(t *testing.T) {
	for _, op := range elem.Ops() {
		for _, from := range elem.Types() {
			for _, to := range resultTypes(op, from) {
				sameOnEverySet(t, fmt.Sprint(op, from, to), func(s *kernels, r random, n int) []elem.Scalar {
					operand := func(t elem.Type) elem.Operand {
						v := r.values(t, n, 2)
						if r.IntN(4) == 0 {
							return splatOf(v.At(0))
						}
						return elem.Each(pointer(v))
					}
					dst := r.values(to, n, 2)
					call := elem.Call{Dst: pointer(dst), N: n, A: operand(from), B: operand(from), C: operand(from)}
					if op == elem.Where {
						call.A = operand(elem.Bool)
					}
					s.mapping(op, to, from)(&call)
					return scalars(dst)
				})
			}
		}
	}
}

// A round with one operand outside a function's domain is left to Go, so here those are few. The result overwrites the first.
func TestElementaryFunctionsAgree(t *testing.T) {
	for _, op := range []elem.Op{
		elem.Exp, elem.Expm1, elem.Sinh, elem.Cosh, elem.Tanh, elem.Log, elem.Log1p, elem.Log2, elem.Log10, elem.LogAddExp, elem.Pow,
		elem.Sin, elem.Cos, elem.Tan, elem.Arcsin, elem.Arccos, elem.Arctan, elem.Arctan2, elem.Hypot,
	} {
		for _, typ := range []elem.Type{elem.F32, elem.F64} {
			for _, prepare := range []elem.Op{elem.Neg, elem.Abs, elem.Tanh} {
				sameOnEverySet(t, fmt.Sprint(op, prepare, typ), func(s *kernels, r random, n int) []elem.Scalar {
					x, y := r.values(typ, n, 60), r.values(typ, n, 60)
					call := elem.Call{Dst: pointer(x), N: n, A: elem.Each(pointer(x)), B: elem.Each(pointer(y))}
					prepare.Loop(typ, typ)(&call)
					s.mapping(op, typ, typ)(&call)
					return scalars(x)
				})
			}
		}
	}
}

func eachFold(test func(op elem.Op, t elem.Type, rarity int)) {
	for _, op := range []elem.Op{elem.Add, elem.Mul, elem.Min, elem.Max} {
		for _, t := range elem.Types() {
			if len(resultTypes(op, t)) > 0 {
				test(op, t, 3)
				test(op, t, 1000)
			}
		}
	}
}

func TestReductionsAgree(t *testing.T) {
	eachFold(func(op elem.Op, typ elem.Type, rarity int) {
		for _, longest := range []int{3, 12, 70, 2000} {
			sameOnEverySet(t, fmt.Sprint(op, typ), func(s *kernels, r random, n int) []elem.Scalar {
				f, src, ends := s.folder(op, typ), r.values(typ, n, rarity), r.ends(n, longest)
				totals, found := r.values(Carried(op, typ), len(ends), 2), make([]int64, len(ends))
				f.Reduce(pointer(totals), pointer(src), ends)
				if op == elem.Min || op == elem.Max {
					f.Find(found, pointer(src), pointer(totals), ends, 1<<40)
				}
				return append(scalars(totals), scalars(host.VectorOf(found))...)
			})
		}
	})
}

func TestScansAgree(t *testing.T) {
	eachFold(func(op elem.Op, typ elem.Type, rarity int) {
		for _, segmented := range []bool{false, true} {
			sameOnEverySet(t, fmt.Sprint(op, typ), func(s *kernels, r random, n int) []elem.Scalar {
				dst, src, carry := r.values(typ, n, 2), r.values(typ, n, rarity), r.values(Carried(op, typ), 0, 1000)
				var heads []byte
				if segmented {
					heads = r.values(elem.Bool, n, 6).Data
				}
				s.folder(op, typ).Scan(pointer(dst), pointer(src), n, heads, pointer(carry))
				return scalars(dst)
			})
		}
	})
}

func TestCompactionsAgree(t *testing.T) {
	for _, rarity := range []int{1, 2, 20, 200} {
		for _, typ := range everySize {
			sameOnEverySet(t, "compress", func(s *kernels, r random, n int) []elem.Scalar {
				mask := r.values(elem.Bool, n, rarity).Data[:n]
				dst := r.values(typ, Count(mask), 2)
				s.movers()[typ.Size()].Compress(pointer(dst), pointer(r.values(typ, n, 2)), mask, Count(mask))
				return scalars(dst)
			})
		}
		sameOnEverySet(t, "positions, ranks and iota", func(s *kernels, r random, n int) []elem.Scalar {
			mask := r.values(elem.Bool, n, rarity).Data[:n]
			positions, ranks, counted := make([]int64, Count(mask)+1), make([]int64, n+1), make([]int64, n+1)
			s.listTrue(positions[:Count(mask)], mask, 1<<40)
			ranks[n] = s.rank(ranks, mask, 1<<40)
			s.countUp(counted[:n], 1<<40)
			return scalars(host.VectorOf(slices.Concat(positions, ranks, counted)))
		})
	}
}

func TestMaskedSumsAgree(t *testing.T) {
	for _, typ := range []elem.Type{elem.I64, elem.F32, elem.F64} {
		sameOnEverySet(t, typ.String(), func(s *kernels, r random, n int) []elem.Scalar {
			total := r.values(Carried(elem.Add, typ), 1, 2)
			s.maskedSum(typ)(pointer(total), pointer(r.values(typ, n, 200)), r.values(elem.Bool, n, 2).Data[:n])
			return scalars(total)
		})
	}
}

func TestQuotientsAgree(t *testing.T) {
	sameOnEverySet(t, "quotient", func(s *kernels, r random, n int) []elem.Scalar {
		x, divisor := make([]int64, n+1), elem.Int(elem.Index, 1+r.Int64()>>r.IntN(63))
		for i := range x {
			x[i] = r.Int64() >> r.IntN(63)
		}
		v := host.VectorOf(x)
		s.mapping(elem.Quot, elem.Index, elem.Index)(&elem.Call{
			Dst: pointer(v), N: n, A: elem.Each(pointer(v)),
			B: splatOf(elem.QuotMagic.Eval(elem.U64, divisor)), C: splatOf(elem.QuotShift.Eval(elem.Index, divisor)),
		})
		return scalars(v)
	})
}

func TestRunsAreGatheredAsTheirIndicesAre(t *testing.T) {
	const start = 1 << 20
	for _, typ := range everySize {
		for level, s := range everySet {
			for _, n := range lengths {
				r, move := newRandom(n), s.movers()[typ.Size()]
				src, ends := r.values(typ, n, 9), r.ends(500, 70)
				var shifts, at []int64
				for _, end := range ends {
					shift := r.Int64N(int64(n)+80) - 60 - start - int64(len(at)) + r.Int64N(9)/8<<63
					for len(at) < int(end) {
						at = append(at, start+int64(len(at))+shift)
					}
					shifts = append(shifts, shift)
				}
				want, got := r.values(typ, len(at), 9), r.values(typ, len(at)+Width, 9)
				move.Gather(pointer(want), pointer(src), n, at)
				move.GatherRuns(pointer(got), pointer(src), n, start, shifts, ends)
				require.Equal(t, scalars(want)[:len(at)], scalars(got)[:len(at)], "%d of %v, on instruction set %d", n, typ, level)
			}
		}
	}
}

func TestMovesAgree(t *testing.T) {
	for _, typ := range everySize {
		sameOnEverySet(t, "gather", func(s *kernels, r random, n int) []elem.Scalar {
			move, src, dst := s.movers()[typ.Size()], r.values(typ, 100, 9), r.values(typ, 2*n, 9)
			narrow, wide := make([]int32, n), make([]int64, n)
			for i := range n {
				narrow[i], wide[i] = r.Int32N(120)-10, r.Int64N(120)-10+r.Int64N(2)<<32
			}
			move.Gather32(pointer(dst), pointer(src), 100, narrow)
			move.Gather(unsafe.Add(pointer(dst), n*typ.Size()), pointer(src), 100, wide)
			return scalars(dst)
		})
		sameOnEverySet(t, "reverse", func(s *kernels, r random, n int) []elem.Scalar {
			dst := r.values(typ, n, 9)
			s.movers()[typ.Size()].Reverse(pointer(dst), pointer(r.values(typ, n, 9)), n)
			return scalars(dst)
		})
		sameOnEverySet(t, "transpose", func(s *kernels, r random, n int) []elem.Scalar {
			move, src, columns, lines := s.movers()[typ.Size()], r.values(typ, 8*(n+1), 9), r.values(typ, 8*n, 9), r.values(typ, 8*n, 9)
			move.Transpose(pointer(columns), pointer(src), n, 8, 1)
			move.Transpose(pointer(lines), pointer(src), 8, n, 1)
			return append(scalars(columns), scalars(lines)...)
		})
		for _, width := range []int{0, 1, 2, 3, 4, 5, 11} {
			sameOnEverySet(t, fmt.Sprint("transpose ", width), func(s *kernels, r random, n int) []elem.Scalar {
				move, src, columns, lines := s.movers()[typ.Size()], r.values(typ, width*n, 9), r.values(typ, width*n, 9), r.values(typ, width*n, 9)
				move.Transpose(pointer(columns), pointer(src), n, width, 1)
				move.Transpose(pointer(lines), pointer(src), width, n, 1)
				return append(scalars(columns), scalars(lines)...)
			})
		}
		sameOnEverySet(t, "spread", func(s *kernels, r random, n int) []elem.Scalar {
			ends, dst := r.ends(n, []int{70, 5}[n%2]), r.values(typ, n+Width, 9)
			s.movers()[typ.Size()].Spread(pointer(dst), pointer(r.values(typ, len(ends), 9)), ends)
			return scalars(dst)[:n]
		})
	}
}

func TestRunningProductsAgree(t *testing.T) {
	sameOnEverySet(t, "running product", func(s *kernels, r random, n int) []elem.Scalar {
		x, e, products, powers := r.values(elem.F64, n, 2000), make([]int32, n+1), r.values(elem.F64, n, 9), r.values(elem.I32, n, 9)
		for i := range e {
			e[i] = r.Int32N(2000) - 1000
		}
		carry := Scaled{unsafe.Pointer(new(1.5)), unsafe.Pointer(new(int32(7)))}
		s.multiplier(elem.I32).Scan(Scaled{pointer(products), pointer(powers)}, Scaled{pointer(x), unsafe.Pointer(&e[0])}, n, nil, carry)
		return append(scalars(products), scalars(powers)...)
	})
}

func TestProductsAgree(t *testing.T) {
	for _, power := range []elem.Type{elem.I32, elem.I64} {
		sameOnEverySet(t, "product", func(s *kernels, r random, n int) []elem.Scalar {
			x, e, ends := r.values(elem.F64, n, 2000), r.values(power, n, 9), r.ends(n, 300)
			for i := range n {
				copy(e.Data[i*power.Size():], new(elem.Int(power, r.Int64N(2000)-1000)).Bytes())
			}
			totals, powers := r.values(elem.F64, len(ends), 9), r.values(power, len(ends), 9)
			s.multiplier(power).Reduce(Scaled{pointer(totals), pointer(powers)}, Scaled{pointer(x), pointer(e)}, 0, ends)
			return append(scalars(totals), scalars(powers)...)
		})
	}
}
