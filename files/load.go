package files

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/edsrzf/mmap-go"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/jsonform"
)

// Input is an input that a pipeline declares.
type Input struct {
	Name string
	Type convert.Type
}

// Data holds the values of inputs, which may lie in mapped files until Close.
type Data struct {
	Arrays map[string]host.Array

	inputs   []Input
	options  CSVOptions
	mappings []mmap.MMap
	searched []searched
}

// searched is a file that was offered to every input, and so may be why one has no data.
type searched struct {
	path string
	table
}

// Load reads the inputs that the sources name, each file once. A source that names its input comes
// before one that only has a column of that name.
func Load(sources []Source, inputs []Input, options CSVOptions) (*Data, error) {
	d := &Data{Arrays: map[string]host.Array{}, inputs: inputs, options: options}
	if err := d.load(sources); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Close releases the files. The arrays must not be used afterwards.
func (d *Data) Close() error {
	var errs []error
	for _, mapping := range d.mappings {
		errs = append(errs, mapping.Unmap())
	}
	d.mappings = nil
	return errors.Join(errs...)
}

// Complete returns an error if an input has no data.
func (d *Data) Complete() error {
	for _, input := range d.inputs {
		if _, ok := d.Arrays[input.Name]; ok {
			continue
		}
		errs := []error{fmt.Errorf("input %s has no data: pass --in %[1]s=FILE", input.Name)}
		for _, file := range d.searched {
			errs = append(errs, fmt.Errorf("%s: %w", file.path, file.missing([]string{input.Name})))
		}
		return errors.Join(errs...)
	}
	return nil
}

func (d *Data) load(sources []Source) error {
	var paths, named []string
	byPath := map[string][]Source{}
	for _, s := range sources {
		if s.Input != "" {
			named = append(named, s.Input)
			if err := d.loadNamed(s); err != nil {
				return err
			}
		}
		if s.Path == "" {
			continue
		}
		if byPath[s.Path] == nil {
			paths = append(paths, s.Path)
		}
		byPath[s.Path] = append(byPath[s.Path], s)
	}
	for _, path := range paths {
		if err := d.loadFile(path, byPath[path], named); err != nil {
			return err
		}
	}
	return nil
}

// loadNamed checks that a source names an input, and reads it if it is given as text.
func (d *Data) loadNamed(s Source) error {
	at := slices.IndexFunc(d.inputs, func(input Input) bool { return input.Name == s.Input })
	if at < 0 {
		var names []string
		for _, input := range d.inputs {
			names = append(names, input.Name)
		}
		return fmt.Errorf("the pipeline has no input %q; its inputs are %s", s.Input, quoted(names))
	}
	if s.Path != "" {
		return nil
	}
	a, err := jsonform.Decode([]byte(s.Text), d.inputs[at].Type)
	if err != nil {
		return fmt.Errorf("input %s: %w", s.Input, err)
	}
	return d.set(s.Input, a)
}

func (d *Data) set(input string, a host.Array) error {
	if _, ok := d.Arrays[input]; ok {
		return fmt.Errorf("input %s is given twice: choose one with --in %[1]s=FILE", input)
	}
	d.Arrays[input] = a
	return nil
}

func (d *Data) loadFile(path string, sources []Source, named []string) error {
	format, err := formatOf(path)
	if err != nil {
		return err
	}
	data, err := d.contents(path)
	if err != nil {
		return err
	}
	err = guarded(func() error {
		t, err := format.open(data, d.options)
		if err != nil {
			return err
		}
		var bindings []binding
		for _, s := range sources {
			found, err := t.bind(s, d.inputs)
			if err != nil {
				return err
			}
			if s.Input == "" {
				d.searched = append(d.searched, searched{path, t})
				found = slices.DeleteFunc(found, func(b binding) bool { return slices.Contains(named, b.input) })
			}
			bindings = append(bindings, found...)
		}
		return d.read(t, bindings)
	})
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// guarded turns a panic into an error, since that is how Arrow's readers meet many damaged files.
func guarded(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the file is truncated, damaged or of another format (%v)", cause)
		}
	}()
	return read()
}

// contents maps a file into memory, or reads one that cannot be mapped, such as a pipe.
func (d *Data) contents(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	mapping, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return io.ReadAll(file)
	}
	d.mappings = append(d.mappings, mapping)
	return slices.Clip(mapping), nil
}

func (d *Data) read(t table, bindings []binding) error {
	var requests []request
	for _, b := range bindings {
		as := b.as
		if b.stacked {
			as.Shape = as.Shape[:1]
		}
		for _, column := range b.columns {
			requests = append(requests, request{column, as})
		}
	}
	arrays, err := t.read(requests)
	if err != nil {
		return err
	}
	for _, b := range bindings {
		a := arrays[0]
		if b.stacked {
			if a, err = stack(arrays[:len(b.columns)]); err != nil {
				return fmt.Errorf("input %s: %w", b.input, err)
			}
		}
		if err := d.set(b.input, a); err != nil {
			return err
		}
		arrays = arrays[len(b.columns):]
	}
	return nil
}

// stack returns the matrix that has the given columns.
func stack(columns []host.Array) (host.Array, error) {
	rows, width := columns[0].Values.Len(), len(columns)
	if slices.ContainsFunc(columns, func(c host.Array) bool { return c.Values.Len() != rows }) {
		return host.Array{}, errors.New("the columns differ in length, so they do not form a matrix")
	}
	values := convert.NewVector(columns[0].Values.Type, rows*width)
	for row := range rows {
		for i, column := range columns {
			convert.Set(values, row*width+i, column.Values.At(row))
		}
	}
	return host.Array{Values: values, Shape: []int{rows, width}}, nil
}
