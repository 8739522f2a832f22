package tests

import (
	"errors"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/pipeline"
)

var oddInputs = with(
	input{"x", "f32[n]", small}, input{"i", "i64[n]", between(0, 3)}, input{"u", "u64[r]", edges}, input{"w", "i128[n]", edges},
	input{"m", "i8[r, c]", between(0, 2)}, input{"h", "f16[r, 1]", small}, input{"p", "u8", between(2, 2)},
	input{"l", "list<i32>", between(0, 2)}, input{"ll", "list<list<bool>>", small},
)

var oddArguments = strings.Split(`x;x;i;i;u;w;m;m;h;p;l;l;ll;x > 0;m > 0;l > 0;i[i > 1];m[:0];l[l > 0];sum(i);n;0;1;-1;2;0.5;nan;`+
	`1 << 40;-(1 << 63);1 << 200;True;None;[];();[1];(1, 0);(x, i);[[1], [1, 2]];"add";"right";i8;*x;lambda a, b: b;lambda a, b: a // b`, ";")

var parameter = regexp.MustCompile(`[(,] ?(\w+=?)`)

// oddCall calls op with any arguments at all.
func oddCall(r *rand.Rand, op pipeline.Operation) string {
	var args []string
	for _, match := range parameter.FindAllStringSubmatch(op.Signature, -1) {
		if name := match[1]; !strings.HasSuffix(name, "=") {
			args = append(args, oneOf(r, oddArguments...))
		} else if r.IntN(3) == 0 {
			args = append(args, name+oneOf(r, "0", "1", "-1", "True", oneOf(r, oddArguments...)))
		}
	}
	if args == nil {
		return oneOf(r, "x", "m", "l", "ll") + "[" + oneOf(r, oddArguments...) + oneOf(r, "", ":", "::"+oneOf(r, oddArguments...)) + "]"
	}
	return op.Name() + "(" + strings.Join(args, ", ") + ")"
}

// The random graphs hold only what the reference takes. These calls reach all else that Weft does.
func TestOddCallsAreRefusedOrRunAlikeFusedAndUnfused(t *testing.T) {
	t.Parallel()
	for _, family := range pipeline.Families() {
		t.Run(family.Name, func(t *testing.T) {
			t.Parallel()
			r, cpu := random(0, family.Name), []backend{{"cpu", openers["cpu"](t, exec.MemoryLimit(64<<20))}}
			data := oddInputs.bindings(layout{n: 7, r: 4, c: 3}.data(oddInputs.inputs), false)
			for range 2 * *graphs {
				op := oneOf(r, family.Operations...)
				op.Example = oddCall(r, op)
				p := example(op)
				p.inputs = oddInputs.inputs
				require.NotPanics(t, func() { p.refusedOrAlike(t, cpu, data) }, op.Example)
			}
		})
	}
}

func (p program) refusedOrAlike(t *testing.T, on []backend, data []exec.Binding) {
	loaded, err := pipeline.Parse("test.yaml", []byte(p.String()))
	if err != nil {
		require.ErrorAs(t, err, new(*pipeline.Error))
		return
	}
	builds := compile(t, on, loaded.Graph)
	fused, err := builds[0].run(data...)
	unfused, unfusedErr := builds[1].run(data...)
	if errors.Is(errors.Join(err, unfusedErr), exec.ErrOutOfMemory) {
		return
	}
	require.Equal(t, unfusedErr, err, "%v", p.steps)
	for name, a := range unfused {
		want := toValue(a)
		for i, n := range want.Data {
			// The inputs are too short for any sum to be regrouped, but softmax and its kin have a formula for held rows.
			if (want.Type == "f32" || want.Type == "f64") && n.F != 0 && !math.IsInf(n.F, 0) {
				want.Data[i].Slack = 1e-6 * math.Abs(n.F)
			}
		}
		require.NoError(t, want.Mismatch(toValue(fused[name])), "%v", p.steps)
	}
}
