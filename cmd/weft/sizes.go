package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/report"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/fileargs"
	"github.com/weft/weft/pipeline"
)

const (
	largeInput = 1 << 24 // elements in an input whose size is not given
	meanRow    = 16      // items in a row of a list that has no data
	meanString = 8       // bytes in a string that has no data
	maxSize    = 1 << 40
)

// sizeFlag holds the sizes given for dimensions, and for the values of lists.
type sizeFlag report.Sizes

func (f sizeFlag) register(command *cobra.Command, usage string) {
	command.Flags().Var(parsed{"NAME=N", f.set}, "size", usage)
}

func (f sizeFlag) set(text string) error {
	for assignment := range strings.SplitSeq(text, ",") {
		name, value, err := fileargs.CutAssignment(assignment)
		if err != nil {
			return err
		}
		size, err := strconv.ParseFloat(value, 64)
		if err != nil || size < 0 || size > maxSize || size != math.Trunc(size) {
			return errors.New("a size is a whole number from 0 to 2^40, such as 1000 or 1e6")
		}
		f[name] = int(size)
	}
	return nil
}

// dimsOf returns an input's sizes as --size names them: a list has its number of values, or that of its vectors and their length.
func dimsOf(input pipeline.Input) []pipeline.Dim {
	if input.Type.Depth > 0 {
		return append([]pipeline.Dim{{Name: input.Name}}, input.Type.Vector...)
	}
	return input.Type.Dims
}

// measure returns the shape of every input: that of its data, or else one that suits the sizes
// given and otherwise has about the given number of elements.
func (f sizeFlag) measure(p *pipeline.Pipeline, data map[string]host.Array, params map[string]elem.Scalar, elements int) (report.Inputs, error) {
	inputs := report.Inputs{Sizes: report.Sizes{}, Shapes: map[string][]int{}, Scalars: maps.Clone(params)}
	for _, input := range p.Inputs {
		if a, ok := data[input.Name]; ok {
			record(inputs, input, a)
		}
	}
	if err := f.addTo(inputs.Sizes, p); err != nil {
		return inputs, err
	}
	// Inputs of higher rank go first, or a size that a vector chose would make a matrix huge.
	byRank := func(a, b pipeline.Input) int { return cmp.Compare(len(dimsOf(b)), len(dimsOf(a))) }
	for _, input := range slices.SortedStableFunc(slices.Values(p.Inputs), byRank) {
		if _, ok := data[input.Name]; !ok {
			inputs.Shapes[input.Name] = chooseShape(input, inputs.Sizes, elements)
		}
	}
	return inputs, nil
}

func record(inputs report.Inputs, input pipeline.Input, a host.Array) {
	shape := a.Shape
	for axis := range a.Offsets {
		shape = append(shape, convert.Count(a, axis+1))
	}
	switch {
	case len(a.Offsets) > 0:
		shape = append(shape, a.Values.Len())
		if input.Type.Depth > 0 {
			inputs.Sizes[input.Name] = shape[input.Type.Depth]
		}
	case len(a.Shape) == 0:
		inputs.Scalars[input.Name] = a.Values.At(0)
	}
	inputs.Shapes[input.Name] = shape
	for _, dim := range input.Type.Vector {
		vectors := shape[input.Type.Depth-1]
		if inputs.Sizes[input.Name] = vectors; dim.Name != "" && vectors > 0 {
			inputs.Sizes[dim.Name] = shape[input.Type.Depth] / vectors
		}
	}
	for axis, dim := range input.Type.Dims {
		if dim.Name != "" {
			inputs.Sizes[dim.Name] = shape[axis]
		}
	}
}

// addTo adds the flag's sizes to those of the data.
func (f sizeFlag) addTo(sizes report.Sizes, p *pipeline.Pipeline) error {
	known := map[string]bool{}
	for _, input := range p.Inputs {
		for _, dim := range dimsOf(input) {
			known[dim.Name] = true
		}
	}
	delete(known, "")
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if !known[name] {
			return fileargs.UnknownName("dimension or list", name, slices.Sorted(maps.Keys(known)))
		}
		if size, ok := sizes[name]; ok && size != f[name] {
			return fmt.Errorf("--size gives %s as %d, but in the data it is %d", name, f[name], size)
		}
		sizes[name] = f[name]
	}
	return nil
}

// chooseShape adds the input's missing sizes to sizes, all equal, so that it has about the given number of elements.
func chooseShape(input pipeline.Input, sizes report.Sizes, elements int) (shape []int) {
	dims := dimsOf(input)
	budget, unknown := float64(elements), 0.0
	for _, dim := range dims {
		if size, ok := sizes[dim.Name]; ok || dim.Name == "" {
			budget /= float64(max(size, dim.Size, 1))
		} else {
			unknown++
		}
	}
	for _, dim := range dims {
		if _, ok := sizes[dim.Name]; !ok && dim.Name != "" {
			sizes[dim.Name] = max(int(math.Round(math.Pow(budget, 1/unknown))), 1)
		}
		shape = append(shape, cmp.Or(dim.Size, sizes[dim.Name]))
	}
	if len(input.Type.Vector) > 0 {
		shape[1] *= shape[0]
	}
	for range input.Type.Depth - len(input.Type.Vector) {
		shape = slices.Insert(shape, 0, (shape[0]+meanRow-1)/meanRow)
	}
	if input.Type.Elem == elem.Str {
		shape = append(shape, meanString*slices.Max(append(slices.Clip(shape), 1)))
	}
	return shape
}
