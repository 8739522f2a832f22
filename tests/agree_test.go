package tests

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/driver/emulator"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/testdevice"
	"github.com/weft/weft/pipeline"
	"github.com/weft/weft/tests/reference"
)

// agree compiles p once for each back end, fused and unfused, and compares each with the reference
// on the data of every layout. It makes its test parallel.
func agree(t *testing.T, p program, layouts ...layout) {
	t.Parallel()
	builds := compile(t, backends(t), p.load(t).Graph)
	for _, l := range layouts {
		require.NoError(t, p.compare(builds, l), "%v on %v", p, l)
	}
}

func (p program) load(t require.TestingT) *pipeline.Pipeline {
	loaded, err := pipeline.Parse("test.yaml", []byte(p.String()))
	require.NoError(t, err, "%v", p)
	return loaded
}

// validSteps adds to p the steps that the reference takes, and requires that Weft refuses the others.
func validSteps(t *testing.T, p program, steps ...string) program {
	sample, valid := layout{n: 3, r: 2}.data(p.inputs), p
	for _, step := range steps {
		if _, err := reference.Eval(sample, step); !errors.Is(err, reference.ErrInvalid) {
			valid = valid.compute(step)
			continue
		}
		_, err := pipeline.Parse("test.yaml", []byte(p.compute(step).String()))
		require.Error(t, err, "the reference refuses %s", step)
	}
	return valid
}

// compare returns the first difference between a build and the reference, or else the reference's
// own error if it has no answer.
func (p program) compare(builds []build, l layout) error {
	data := l.data(p.inputs)
	want, err := reference.Run(data, p.steps, p.outputs)
	fault, faults := errors.AsType[*reference.Fault](err)
	if err != nil && !faults {
		return err
	}
	bindings := p.bindings(data, l.seed%2 == 0)
	for _, b := range builds {
		if faults {
			err = b.faultsLike(fault, bindings)
		} else {
			err = b.gives(want, bindings)
		}
		if err != nil {
			return fmt.Errorf("%v: %w", b, err)
		}
	}
	return nil
}

func (p program) bindings(data reference.Scope, narrowOffsets bool) []exec.Binding {
	var bindings []exec.Binding
	for _, in := range p.inputs {
		bindings = append(bindings, exec.BindArray(in.name, toArray(data[in.name], narrowOffsets)))
	}
	return bindings
}

func (b build) faultsLike(want *reference.Fault, bindings []exec.Binding) error {
	_, err := b.run(bindings...)
	got, ok := errors.AsType[*exec.Fault](err)
	sameTurn := func(a exec.Turn, b int64) bool { return a.Number == b }
	if !ok || !slices.EqualFunc(got.Turns, want.Turns, sameTurn) || got.Step != want.Step || string(got.Cause) != want.Cause || want.Position >= 0 && got.Position != int64(want.Position) {
		return fmt.Errorf("want the fault %q, got: %w", want.Error(), cmp.Or(err, errors.New("none")))
	}
	return nil
}

// gives runs b twice: the second run is warm, and must repeat the first to the bit.
func (b build) gives(want reference.Scope, bindings []exec.Binding) error {
	first, err := b.run(bindings...)
	if err != nil {
		return err
	}
	second, err := b.run(bindings...)
	if err != nil {
		return fmt.Errorf("the second run: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if err := want[name].Mismatch(toValue(first[name])); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if !identical(first[name], second[name]) {
			return fmt.Errorf("%s: the second run differs from the first", name)
		}
	}
	return nil
}

func identical(a, b exec.Array) bool {
	same := func(a, b host.Vector) bool { return bytes.Equal(a.Data, b.Data) }
	return same(a.Values, b.Values) && slices.Equal(a.Shape, b.Shape) && slices.EqualFunc(a.Offsets, b.Offsets, same)
}

func toArray(v *reference.Value, narrowOffsets bool) exec.Array {
	t, _ := elem.ParseType(string(v.Type))
	a := valuesOf(t, v)
	width := elem.I64
	if narrowOffsets {
		width = elem.I32
	}
	for depth, offsets := range v.Offsets {
		level := convert.NewVector(width, len(offsets))
		for i, offset := range offsets {
			convert.Set(level, i, elem.Int(width, int64(offset)))
		}
		a.Offsets = slices.Insert(a.Offsets, depth, level)
	}
	return a
}

// valuesOf returns v without the offsets of a list.
func valuesOf(t elem.Type, v *reference.Value) exec.Array {
	if t == elem.Str {
		return textOf(v)
	}
	a := exec.Array{Values: convert.NewVector(t, len(v.Data)), Shape: v.Shape}
	for i, n := range v.Data {
		convert.Set(a.Values, i, toScalar(t, n))
	}
	return a
}

func toScalar(t elem.Type, n reference.Number) elem.Scalar {
	switch {
	case n.I == nil:
		return elem.Real(t, n.F)
	case n.I.IsInt64():
		return elem.Int(t, n.I.Int64())
	}
	s, _ := elem.BigInt(t, n.I)
	return s
}

func toValue(a exec.Array) *reference.Value {
	if a.Values.Type == elem.Str {
		return toText(a)
	}
	v := &reference.Value{Type: reference.Type(a.Values.Type.String()), Shape: a.Shape, Data: make([]reference.Number, a.Values.Len())}
	for i := range v.Data {
		if s := a.Values.At(i); s.Type.Is(elem.Float) {
			v.Data[i].F = s.Float()
		} else {
			s.Type = elem.Stored(s.Type)
			v.Data[i].I = s.Big()
		}
	}
	for _, level := range a.Offsets {
		offsets := make([]int, level.Len())
		for i := range offsets {
			offsets[i] = int(level.At(i).Int())
		}
		v.Offsets = append(v.Offsets, offsets)
	}
	return v
}

// agreeInLargeKernels holds the fused program to the reference in the kernels for large inputs, on the emulator too if asked.
func agreeInLargeKernels(t *testing.T, p program, emulate bool, layouts []layout, options ...exec.CompileOption) {
	on := backends(t, testdevice.Bucket("large"))
	if emulate {
		on = append(on, emulated(t, 0, emulator.Compile, testdevice.Bucket("large"))...)
	}
	builds := slices.DeleteFunc(compile(t, on, p.load(t).Graph, options...), func(b build) bool { return b.mode != "fused" })
	for _, l := range layouts {
		require.NoError(t, p.compare(builds, l), "%v on %v", p, l)
	}
}
