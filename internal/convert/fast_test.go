package convert

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/elem"
)

// randomNumber returns a float of any usual size, often with few digits or few bits.
func randomNumber(random *rand.Rand) float64 {
	x := random.NormFloat64() * math.Pow10(random.IntN(24)-6)
	switch random.IntN(3) {
	case 0:
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', random.IntN(16), 64), 64)
	case 1:
		x = math.Float64frombits(math.Float64bits(x) & (math.MaxUint64 << random.IntN(53)))
	}
	return x
}

func TestTheFastPathWritesWhatStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		x := randomNumber(random)
		for bits, x := range map[int]float64{32: float64(float32(x)), 64: x} {
			got := string(appendFloat(nil, x, bits))
			if want := strconv.FormatFloat(x, 'f', -1, bits); !strings.Contains(got, "e") && strings.TrimSuffix(got, ".0") != want {
				require.Equal(t, want, got, "%d bits", bits)
			}
		}
		if n := int64(x); string(appendInteger([]byte("a"), n)) != fmt.Sprint("a", n) {
			require.Fail(t, "wrong digits", "for %d", n)
		}
	}
}

func TestTheFastPathReadsWhatTheSlowOneDoes(t *testing.T) {
	random, taken := rand.New(rand.NewPCG(1, 2)), 0
	for range 100_000 {
		text := strconv.AppendFloat(nil, randomNumber(random), "ffe"[random.IntN(3)], random.IntN(22)-1, 64)
		if random.IntN(4) == 0 {
			text[random.IntN(len(text))] = "0-.e+:/ \xb9"[random.IntN(9)]
		}
		d, ok := scanDecimal(append(text, strings.Repeat("7", random.IntN(2)*64)...)[:len(text)], '.')
		for _, typ := range []elem.Type{elem.F64, elem.F32, elem.I64, elem.I16, elem.U32} {
			if bits, fits := d.bits(typ); ok && fits {
				want, err := parseNumber(string(text), typ)
				if taken++; err != nil || want.Bits[0] != bits&(math.MaxUint64>>(64-8*typ.Size())) {
					require.Fail(t, "the paths differ", "%q as %v: %#x, and %v, %v", text, typ, bits, want, err)
				}
			}
		}
	}
	require.Greater(t, taken, 100_000)
}

func TestTheFastPathsForTimesAgreeWithTheSlowOnes(t *testing.T) {
	random, taken := rand.New(rand.NewPCG(1, 2)), 0
	for range 50_000 {
		microseconds := (random.Int64N(4e17) - 1e17) / int64(powersOf10[random.IntN(4)])
		microseconds -= microseconds % int64(powersOf10[random.IntN(8)])
		text := appendTime(nil, microseconds)
		if want := time.UnixMicro(microseconds).UTC().Format(time.RFC3339Nano); string(text) != want {
			require.Equal(t, want, string(text))
		}
		if random.IntN(2) == 0 {
			text[random.IntN(len(text))] = "0369-.: TZ"[random.IntN(10)]
			text = text[:min(len(text), 8+random.IntN(30))]
		}
		if got, ok := scanISO(text); ok {
			want, err := Parse(string(text), elem.Time)
			if taken++; err != nil || want.Int() != got.UnixMicro() {
				require.Fail(t, "the paths differ", "%q: %v, and %v, %v", text, got, want, err)
			}
		}
	}
	require.Greater(t, taken, 20_000)
}
