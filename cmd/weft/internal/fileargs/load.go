package fileargs

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/weft/weft/files"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/jsonform"
	"github.com/weft/weft/pipeline"
)

// Data holds the values of inputs, which may lie in mapped files until Close.
type Data struct {
	Arrays map[string]host.Array

	inputs   []pipeline.Input
	options  files.Options
	open     []*files.File
	searched []*files.File // those that were given for no input in particular
}

// Load reads the inputs that the sources name, each file once. A source that names its input takes
// precedence over one that only has a column of that name.
func Load(sources []Source, inputs []pipeline.Input, options files.Options) (*Data, error) {
	d := &Data{Arrays: map[string]host.Array{}, inputs: inputs, options: options}
	if err := d.load(sources); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Close releases the files. The arrays must not be used afterwards.
func (d *Data) Close() (err error) {
	for _, file := range d.open {
		err = errors.Join(err, file.Close())
	}
	return err
}

// Complete returns an error if an input has no data, with the reason why each searched file gave it none.
func (d *Data) Complete() error {
	for _, input := range d.inputs {
		if _, ok := d.Arrays[input.Name]; ok {
			continue
		}
		err := fmt.Errorf("input %s has no data: pass --in %[1]s=FILE", input.Name)
		for _, file := range d.searched {
			_, missing := file.Read(requestFor(input, input.Name))
			err = errors.Join(err, missing)
		}
		return err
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
	var names []string
	for _, input := range d.inputs {
		names = append(names, input.Name)
	}
	at := slices.Index(names, s.Input)
	if at < 0 {
		return UnknownName("input", s.Input, names)
	}
	if s.Path != "" {
		return nil
	}
	if !utf8.ValidString(s.Text) {
		return fmt.Errorf("input %s: the value is not UTF-8", s.Input)
	}
	r := requestFor(d.inputs[at], "")
	a, err := jsonform.Decode([]byte(s.Text), convert.Type{Elem: r.Elem, Shape: r.Shape, Depth: r.Depth, Fill: r.Fill, Unit: r.Unit})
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

// loadFile reads what the sources take from one file. named lists the inputs that have a source of their own.
func (d *Data) loadFile(path string, sources []Source, named []string) error {
	file, err := files.Open(path, d.options)
	if err != nil {
		return err
	}
	d.open = append(d.open, file)
	var names []string
	var requests []files.Request
	for _, s := range sources {
		if s.Input == "" {
			if err := d.search(file); err != nil {
				return err
			}
		}
		for _, input := range d.inputs {
			r := s.request(file, input)
			if s.Input == input.Name || s.Input == "" && file.Has(r) && !slices.Contains(named, input.Name) {
				names, requests = append(names, input.Name), append(requests, r)
			}
		}
	}
	arrays, err := file.Read(requests...)
	for i := 0; i < len(arrays) && err == nil; i++ {
		err = d.set(names[i], arrays[i])
	}
	return err
}

// search notes a file that was given for no input in particular. It must have a column for some input.
func (d *Data) search(file *files.File) error {
	d.searched = append(d.searched, file)
	var requests []files.Request
	for _, input := range d.inputs {
		requests = append(requests, requestFor(input, input.Name))
	}
	if slices.ContainsFunc(requests, file.Has) {
		return nil
	}
	if len(requests) == 0 {
		return errors.New("the pipeline has no inputs, so it takes no --in")
	}
	_, err := file.Read(requests...)
	if slices.Equal(file.Columns(), []string{""}) {
		return fmt.Errorf("%w\nsay which input it is: --in NAME=FILE", err)
	}
	return err
}
